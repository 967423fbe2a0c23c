//! Which symbolic links lead out of a commit. They are followed in the commit itself, as the file
//! system would follow them, since two harmless links can add up to one that is not.

use std::collections::{BTreeMap, BTreeSet};

use super::difference::LINK;
use super::git::{fields, lossy};
use super::store::ObjectStore;
use crate::Result;

/// As many as Linux follows.
const MAX_HOPS: usize = 40;

/// The target of each link in a commit, by the link's path.
type Links = BTreeMap<String, String>;

impl ObjectStore {
    /// The links that lead outside in `commit`, and did not already in `parent`.
    pub(super) fn new_links_outside(&self, parent: &str, commit: &str) -> Result<Vec<String>> {
        let before = self.links(parent)?;
        let after = self.links(commit)?;
        let outside_before = leading_outside(&before, self.ignores_case);
        let is_new = |path: &&String| {
            !outside_before.contains(path) || before.get(*path) != after.get(*path)
        };
        let outside = leading_outside(&after, self.ignores_case).into_iter();
        Ok(outside.filter(is_new).cloned().collect())
    }

    fn links(&self, commit: &str) -> Result<Links> {
        let listed = self.git("ls-tree").args(["-r", "-z", commit]).run()?;
        let mut paths = Vec::new();
        let mut wanted = String::new();
        for entry in fields(&listed).filter(|entry| entry.starts_with(LINK.as_bytes())) {
            if let Some((header, path)) = lossy(entry).split_once('\t') {
                paths.push(path.to_owned());
                wanted.extend(header.rsplit(' ').next());
                wanted.push('\n');
            }
        }

        let contents = self.git("cat-file").arg("--batch=%(objectsize)");
        let contents = contents.input(wanted).run()?;
        let mut rest = contents.as_slice();
        let targets = std::iter::from_fn(|| {
            let end_of_size = rest.iter().position(|&byte| byte == b'\n')?;
            let size: usize = lossy(&rest[..end_of_size]).parse().ok()?;
            let (target, after) = rest[end_of_size + 1..].split_at_checked(size)?;
            rest = after.get(1..)?;
            Some(lossy(target))
        });
        Ok(paths.into_iter().zip(targets).collect())
    }
}

fn leading_outside(links: &Links, ignores_case: bool) -> BTreeSet<&String> {
    let fold = |path: &String| match ignores_case {
        true => path.to_lowercase(),
        false => path.clone(),
    };
    let folded = links.iter().map(|(path, to)| (fold(path), fold(to)));
    let folded = folded.collect();
    let paths = links.keys();
    paths
        .filter(|path| leads_outside(&fold(path), &folded))
        .collect()
}

/// Whether following `path` ever leaves the tree, or enters a `.git`, which is no part of it.
fn leads_outside(path: &str, links: &Links) -> bool {
    let mut reached: Vec<&str> = Vec::new();
    let mut ahead: Vec<&str> = path.rsplit('/').collect();
    let mut hops = 0;
    while let Some(name) = ahead.pop() {
        match name {
            "" | "." => {}
            ".." if reached.pop().is_some() => {}
            ".." | ".git" => return true,
            _ => {
                reached.push(name);
                let Some(target) = links.get(&reached.join("/")) else {
                    continue;
                };
                hops += 1;
                if target.starts_with('/') || hops > MAX_HOPS {
                    return true;
                }
                reached.pop();
                ahead.extend(target.rsplit('/'));
            }
        }
    }
    false
}
