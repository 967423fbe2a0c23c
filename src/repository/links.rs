//! Where the paths of a commit lead. Symbolic links are followed in the commit itself, as the file
//! system would follow them, since two harmless links can add up to one that is not.

use std::collections::{BTreeMap, BTreeSet};

use unicase::UniCase;

use super::difference::LINK;
use super::git::{fields, lossy};
use super::store::ObjectStore;
use crate::Result;
use crate::value::text;

/// As many as Linux follows.
const MAX_HOPS: usize = 40;

/// All the paths of a commit. Where the file system ignores case, they are in lower case.
#[derive(Debug, Default)]
pub struct Listing {
    /// The files and the submodules.
    files: BTreeSet<String>,
    /// The target of each link.
    links: BTreeMap<String, String>,
    ignores_case: bool,
}

impl ObjectStore {
    /// The paths of `commit`.
    pub fn listing(&self, commit: &str) -> Result<Listing> {
        let mut listing = Listing {
            ignores_case: self.ignores_case,
            ..Listing::default()
        };
        let mut links = Vec::new();
        let mut wanted = String::new();
        for entry in fields(&self.git("ls-tree").args(["-r", "-z", commit]).run()?) {
            let entry = lossy(entry);
            let (header, path) = entry.split_once('\t').unwrap_or_default();
            if header.starts_with(LINK) {
                links.push(listing.folded(path));
                wanted.extend(header.rsplit(' ').next());
                wanted.push('\n');
            } else {
                listing.files.insert(listing.folded(path));
            }
        }
        if !links.is_empty() {
            let contents = self.git("cat-file").arg("--batch=%(objectsize)");
            let contents = contents.input(wanted).run()?;
            for (link, target) in links.into_iter().zip(each_content(&contents)) {
                listing.links.insert(link, listing.folded(&target));
            }
        }
        Ok(listing)
    }

    /// The links that lead outside in `commit`, and did not already in `parent`.
    pub(super) fn new_links_outside(&self, parent: &str, commit: &str) -> Result<Vec<String>> {
        let before = self.listing(parent)?;
        let after = self.listing(commit)?;
        let was_outside = |link: &String| {
            before.links.get(link) == after.links.get(link) && before.follow(link).is_none()
        };
        let links = after.links.keys();
        let outside = links.filter(|link| after.follow(link).is_none() && !was_outside(link));
        Ok(outside.cloned().collect())
    }
}

impl Listing {
    /// The links on the way to `path`, and then the file or the folder there, if there is one.
    pub fn way_to(&self, path: &str) -> Option<Vec<String>> {
        let way = self.follow(&self.folded(path))?;
        let end = way.last()?;
        // What is in a submodule is not listed.
        let mut folders = end.match_indices('/').map(|(index, _)| &end[..index]);
        let is_there = self.files.contains(end) || folders.any(|it| self.files.contains(it));
        // `go run` takes a folder.
        let inside = format!("{end}/");
        let mut later = self.files.range(inside.clone()..);
        let is_there = is_there || later.next().is_some_and(|it| it.starts_with(&inside));
        is_there.then_some(way)
    }

    /// The links on the way to `path`, and then where it ends. `None` if the way leaves the tree,
    /// or enters a `.git`, which is no part of it.
    fn follow(&self, path: &str) -> Option<Vec<String>> {
        let mut way = Vec::new();
        let mut reached: Vec<&str> = Vec::new();
        let mut ahead: Vec<&str> = path.rsplit('/').collect();
        while let Some(name) = ahead.pop() {
            match name {
                "" | "." => continue,
                ".." if reached.pop().is_some() => continue,
                ".." | ".git" => return None,
                _ => reached.push(name),
            }
            if let Some((link, target)) = self.links.get_key_value(&reached.join("/")) {
                way.push(link.clone());
                if target.starts_with('/') || way.len() > MAX_HOPS {
                    return None;
                }
                reached.pop();
                ahead.extend(target.rsplit('/'));
            }
        }
        way.push(reached.join("/"));
        Some(way)
    }

    fn folded(&self, path: &str) -> String {
        folded(path, self.ignores_case)
    }
}

/// A path in the one form that it shares with all others that name the same file.
pub(super) fn folded(path: &str, ignores_case: bool) -> String {
    if ignores_case {
        // macOS also takes a composed letter and its parts for the same.
        let folded = UniCase::unicode(text::nfc(path)).to_folded_case();
        text::nfc(&folded).into_owned()
    } else {
        path.to_owned()
    }
}

/// The contents that `cat-file` printed, each after a line with its size.
fn each_content(mut printed: &[u8]) -> impl Iterator<Item = String> {
    std::iter::from_fn(move || {
        let end_of_size = printed.iter().position(|&byte| byte == b'\n')?;
        let size: usize = lossy(&printed[..end_of_size]).parse().ok()?;
        let (content, after) = printed[end_of_size + 1..].split_at_checked(size)?;
        printed = after.get(1..)?;
        Some(lossy(content))
    })
}
