//! Taking out of a results file the lines that a decision or a redo has outdated.
//!
//! The lines are in the order of their places, so one is found by bisecting the file. If little
//! follows it, the file is cut there and written again. Otherwise the line is overwritten with
//! spaces, which JSON ignores, so the cost does not grow with the file.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom, Write};

use super::results::{ValidPrefix, key_of_line};
use super::store::StoreError;
use super::{Log, Results};

/// So much of a file is always written again, which keeps a small one free of padding.
const REWRITTEN_BYTES: u64 = 1 << 19;
/// Writing this many bytes again takes about as long as finding one line.
const BYTES_PER_SEARCH: u64 = 1 << 15;

/// A line of the file.
struct FoundLine {
    start: u64,
    /// Where the next line starts.
    end: u64,
    /// Where its JSON ends, before any padding.
    json_end: u64,
    place: i64,
}

/// The part of a results file that was as the Log would write it, when it was written.
pub(super) struct WrittenLines<'a> {
    pub results: &'a Results,
    pub file: &'a File,
    pub written: ValidPrefix,
}

impl WrittenLines<'_> {
    /// Removes the lines that later conclusions outdate, and gives the part of the file to keep.
    pub fn remove_outdated(&self, log: &mut Log) -> Result<ValidPrefix, StoreError> {
        let places = self.outdated_places(log)?;
        let Some(&first_place) = places.first() else {
            return Ok(self.written);
        };
        let Some(first) = self.first_line_from(log, first_place)? else {
            return Ok(self.written);
        };
        let tail_bytes = self.written.bytes - first.start;
        if tail_bytes <= REWRITTEN_BYTES.max(BYTES_PER_SEARCH * places.len() as u64) {
            return Ok(ValidPrefix {
                bytes: first.start,
                place: first_place - 1,
            });
        }

        let mut kept = self.written;
        // From the last, so that the first line of the file is blanked only if another follows.
        for &place in places.iter().rev() {
            let lines = WrittenLines {
                written: kept,
                ..*self
            };
            match lines.first_line_from(log, place)? {
                Some(line) if line.place != place => {}
                Some(line) if line.end == kept.bytes => kept.bytes = line.start,
                Some(line) => self.blank(&line).map_err(|error| self.failed(&error))?,
                None => {}
            }
        }
        Ok(kept)
    }

    /// In order, the places of the written lines whose items have had a conclusion since.
    fn outdated_places(&self, log: &mut Log) -> Result<Vec<i64>, StoreError> {
        if self.written.bytes == 0 || log.is_in_old_format() {
            return Ok(Vec::new());
        }
        // Here and below, `+ 0` keeps a planner to the index of items.
        let sql = "SELECT coalesce((SELECT max(m.place + 0) FROM conclusions m
                                    WHERE m.item = n.item AND m.place + 0 <= ?1), 0)
                   FROM conclusions n WHERE n.place > ?1";
        let mut places = log.numbers(sql, &[self.written.place.into()])?;
        places.retain(|place| *place > 0);
        places.sort_unstable();
        places.dedup();
        Ok(places)
    }

    /// The first line whose place is not below `place`.
    fn first_line_from(&self, log: &mut Log, place: i64) -> Result<Option<FoundLine>, StoreError> {
        let mut found = None;
        // Any earlier line that would do starts in this range.
        let mut low = 0;
        let mut high = self.written.bytes;
        while low < high {
            let middle = low + (high - low) / 2;
            match self.line_from(log, middle)? {
                Some(line) if line.place < place => low = line.end,
                line => {
                    high = middle;
                    found = line.or(found);
                }
            }
        }
        Ok(found)
    }

    /// The first line that starts at `offset` or after it.
    fn line_from(&self, log: &mut Log, offset: u64) -> Result<Option<FoundLine>, StoreError> {
        let (start, line) = self
            .read_from(offset)
            .map_err(|error| self.failed(&error))?;
        if line.is_empty() {
            return Ok(None);
        }
        let key = key_of_line(&line).ok_or_else(|| self.results.foreign(&line))?;
        let sql = "SELECT coalesce(max(n.place + 0), 0) FROM contents c CROSS JOIN conclusions n
                   WHERE c.key = ?1 AND n.item = c.id AND n.place + 0 <= ?2";
        let mut places = log.numbers(sql, &[key.as_str().into(), self.written.place.into()])?;
        Ok(Some(FoundLine {
            start,
            end: start + line.len() as u64,
            json_end: start + line.trim_ascii_end().len() as u64,
            place: places.pop().unwrap_or(0),
        }))
    }

    fn read_from(&self, offset: u64) -> io::Result<(u64, Vec<u8>)> {
        let mut file = self.file;
        let mut start = file.seek(SeekFrom::Start(offset.saturating_sub(1)))?;
        let mut reader = BufReader::new(file.take(self.written.bytes - start));
        if offset > 0 {
            start += reader.skip_until(b'\n')? as u64;
        }
        let mut line = Vec::new();
        reader.read_until(b'\n', &mut line)?;
        Ok((start, line))
    }

    /// Makes the line into padding after the one before it, or before the next if it is the first.
    ///
    /// The line break goes last. A kill can then leave only spaces and the end of this line, on a
    /// line of their own, which the next reader knows as the Log's.
    fn blank(&self, line: &FoundLine) -> io::Result<()> {
        let line_break = match line.start {
            0 => line.end - 1,
            start => start - 1,
        };
        let mut file = self.file;
        for bytes in [line.start..line.json_end, line_break..line_break + 1] {
            file.seek(SeekFrom::Start(bytes.start))?;
            file.write_all(&vec![b' '; (bytes.end - bytes.start) as usize])?;
        }
        Ok(())
    }

    fn failed(&self, error: &io::Error) -> StoreError {
        self.results.failed(error).into()
    }
}
