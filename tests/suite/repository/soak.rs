//! `kill -9` at random moments, over two loops that land on one branch.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::io::{BufRead, BufReader};
use std::process::Stdio;
use std::time::Duration;

use super::*;

/// Starts a loop, and kills it a moment after an attempt or two. Gives the keys that it reported as
/// passed.
fn killed_loop(repo: &Repo, round: usize) -> Vec<String> {
    let roll = BuildHasherDefault::<DefaultHasher>::default().hash_one(round);
    let mut command = repo.command(&repo.loop_words("--jobs 2"));
    let mut child = command
        .stdout(Stdio::null())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    let mut lines = BufReader::new(child.stderr.take().unwrap())
        .lines()
        .map(Result::unwrap);

    let mut said = Vec::new();
    let heard = lines.by_ref().inspect(|line| said.push(line.clone()));
    heard
        .filter(|line| line.contains(", attempt "))
        .take(roll as usize % 3)
        .for_each(drop);
    std::thread::sleep(Duration::from_millis(roll % 150));
    child.kill().unwrap();
    child.wait().unwrap();
    said.extend(lines);

    assert!(!said.iter().any(|line| line.contains("help:")), "{said:#?}");
    let passed = said.iter().filter(|line| line.ends_with(": PASS"));
    passed
        .map(|line| line.split(',').next().unwrap().to_owned())
        .collect()
}

#[test]
fn every_pass_lands_exactly_once_after_a_few_kills() {
    soak(12);
}

#[test]
#[ignore = "takes minutes"]
fn every_pass_lands_exactly_once_after_many_kills() {
    soak(300);
}

fn soak(kills: usize) {
    let keys: Vec<_> = (0..kills).map(|n: usize| format!("k{n}")).collect();
    let checks: Vec<_> = keys
        .iter()
        .map(|key| format!("test -e {key}.txt"))
        .collect();
    let items = keys.iter().zip(&checks);
    let items: Vec<_> = items
        .map(|(key, check)| (key.as_str(), check.as_str()))
        .collect();

    for is_on_postgres in [false, true] {
        let mut repo = Repo::new(&checking("recheck: touched"), &items, &[("list.txt", "")]);
        if is_on_postgres && !repo.move_to_postgres() {
            continue;
        }
        for (index, key) in keys.iter().enumerate() {
            let conflicting = if index % 3 == 0 {
                "echo $key >> list.txt"
            } else {
                ""
            };
            repo.agent(key, &[&format!("touch $key.txt; {conflicting}")]);
        }
        let reported: Vec<_> = std::thread::scope(|scope| {
            let repo = &repo;
            let workers = [0, 1].map(|first| {
                let rounds = (first..kills).step_by(2);
                scope.spawn(move || {
                    rounds
                        .flat_map(|it| killed_loop(repo, it))
                        .collect::<Vec<_>>()
                })
            });
            workers
                .into_iter()
                .flat_map(|worker| worker.join().unwrap())
                .collect()
        });
        for key in reported {
            assert_eq!(repo.causes(&key).last().unwrap(), "PASS", "{key}");
        }

        repo.work("--jobs 2").exits(0);
        let subjects = repo.sh("git log --format=%s main..reins/gate");
        let mut landed: Vec<_> = subjects.lines().collect();
        landed.sort_by_key(|key| key[1..].parse::<usize>().unwrap());
        assert_eq!(landed, keys);
        let listed = repo.sh("git show reins/gate:list.txt");
        assert_eq!(listed.lines().count(), kills.div_ceil(3));
        repo.sh("git fsck --no-dangling; git diff --quiet");
        repo.assert_verifies();
    }
}
