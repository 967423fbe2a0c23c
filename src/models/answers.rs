//! `answers:FILE`: prepared replies, as lines of `{key, answers: […]}`.

use std::fs::File;
use std::io::{BufRead, BufReader};
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};

use rustc_hash::FxHashMap;
use serde::Deserialize;
use serde_json::value::RawValue;

use super::{Failure, Received, Request};
use crate::value::{Text, Value, text};
use crate::{Error, Result};

const FORM: &str = r#"Write one line for each item, as in {"key": "k1", "answers": ["first reply", "second reply"]}."#;

/// Only each line's place is kept in memory.
pub struct Answers {
    path: PathBuf,
    file: File,
    /// The offset and length of each key's line.
    places: FxHashMap<Text, (u64, usize)>,
}

#[derive(Deserialize)]
#[serde(expecting = "an object with `key` and `answers`")]
struct Line<'a> {
    key: Value,
    #[serde(borrow)]
    answers: Vec<&'a RawValue>,
}

impl<'a> Line<'a> {
    /// The key and its answers.
    fn read(line: &'a str) -> Result<(Text, Vec<&'a RawValue>), String> {
        let line: Self = serde_json::from_str(line.trim_start_matches('\u{feff}'))
            .map_err(|error| error.to_string().replace(" at line 1 column ", " at column "))?;
        match line.key {
            Value::Text(key) => Ok((key, line.answers)),
            Value::Number(_) | Value::LongNumber(_) => Ok((line.key.to_json().into(), line.answers)),
            other => Err(format!("the key is {}, not text or a number", other.kind())),
        }
    }
}

impl Answers {
    pub fn open(path: &Path) -> Result<Self> {
        let unreadable = |error| Error::file("read", path, &error);
        if !path.metadata().map_err(unreadable)?.is_file() {
            return Err(Error::new(format!("{} is not a file", path.display()), "Name a file of prepared answers."));
        }
        let file = File::open(path).map_err(unreadable)?;
        let mut reader = BufReader::new(&file);
        let (mut places, mut offset, mut line) = (FxHashMap::default(), 0, String::new());
        for number in 1_u64.. {
            line.clear();
            let length = reader.read_line(&mut line).map_err(unreadable)?;
            if length == 0 {
                break;
            }
            if !text::is_blank(&line) {
                let wrong = |problem| Error::new(format!("{}, line {number}: {problem}", path.display()), FORM);
                let (key, _) = Line::read(line.trim_end()).map_err(wrong)?;
                if places.insert(key.clone(), (offset, length)).is_some() {
                    return Err(wrong(format!("the key {} is on an earlier line too", Value::from(key).to_json())));
                }
            }
            offset += length as u64;
        }
        Ok(Self { path: path.to_owned(), file, places })
    }

    pub fn call(&self, request: &Request) -> Result<Received, Failure> {
        let path = self.path.display();
        let run_out = || Failure::Item(format!("{path} has no answer {} for this item", request.judged + 1));
        let changed = || Failure::Fatal(Error::new(format!("{path} changed during the run"), "Run the command again."));
        let &(offset, length) = self.places.get(&request.key).ok_or_else(run_out)?;
        let mut bytes = vec![0; length];
        self.file.read_exact_at(&mut bytes, offset).map_err(|_| changed())?;
        let line = str::from_utf8(&bytes).ok().and_then(|line| Line::read(line.trim_end()).ok());
        let (_, answers) = line.filter(|(key, _)| *key == request.key).ok_or_else(changed)?;
        let answer = answers.get(request.judged).ok_or_else(run_out)?.get();
        // A string holds the reply; any other JSON is the reply, as written.
        Ok(Received::whole(serde_json::from_str(answer).unwrap_or_else(|_| answer.to_owned())))
    }
}
