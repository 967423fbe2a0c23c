//! The front matter's `after`: which items each item waits on, worked out from those in the Log.

use rustc_hash::{FxHashMap, FxHashSet};

use super::source::ItemSource;
use crate::items;
use crate::log::{Dependency, Log, Scan, StoredItem};
use crate::program::suggest;
use crate::runner::records::normalize_key;
use crate::turn::SourceSetting;
use crate::value::{Text, Value, text};
use crate::{Error, ErrorKind, Result};

/// The note that holds the field from which the Log's dependencies were read.
const ORDER_FIELD: &str = "order field";
/// How many items are read at a time.
const BATCH: usize = 256;

/// How a quest's items say what they wait on.
pub(in crate::runner) struct ItemOrder<'a> {
    field: &'a str,
    /// The keys of a plan's ticked tasks, which nothing waits on.
    ticked: FxHashSet<Text>,
    /// Whether the Log holds only some of the items, so that an unknown key is no mistake.
    is_for_sample: bool,
}

/// Brings the Log's dependencies into line with its items. An open item that names an unknown key,
/// or that could never start, is an error.
pub(in crate::runner) fn update_order(scan: &mut Scan, source: ItemSource) -> Result<()> {
    match ItemOrder::of(source)? {
        Some(order) => order.apply(scan, source),
        None if is_ordered_otherwise(scan.log(), source)? => {
            scan.set_dependencies(&[])?;
            scan.write_note(ORDER_FIELD, "")
        }
        None => Ok(()),
    }
}

/// Likewise for a trial's Log, whose items wait only on those that were drawn too.
pub(in crate::runner) fn order_sample(log: &mut Log, source: ItemSource) -> Result<()> {
    let Some(mut order) = ItemOrder::of(source)? else {
        return Ok(());
    };
    order.is_for_sample = true;
    log.scan(|scan| order.apply(scan, source))
}

/// Whether the Log's dependencies were read under another `after` than the quest's.
pub(in crate::runner) fn is_ordered_otherwise(log: &mut Log, source: ItemSource) -> Result<bool> {
    let field = source.documents.quest.settings.order_field();
    let stored = log.read_note(ORDER_FIELD)?;
    Ok(stored.unwrap_or_default() != field.unwrap_or_default())
}

impl<'a> ItemOrder<'a> {
    /// `None` if the quest's items have no order.
    pub fn of(source: ItemSource<'a>) -> Result<Option<Self>> {
        let Some(field) = source.documents.quest.settings.order_field() else {
            return Ok(None);
        };
        let mut ticked = FxHashSet::default();
        if let SourceSetting::Tasks { .. } = source.setting() {
            // A worker may have only the Log.
            let plans = source.origins().unwrap_or_default();
            ticked.extend(items::ticked_keys(&plans, &source.reading())?);
        }
        Ok(Some(Self {
            field,
            ticked,
            is_for_sample: false,
        }))
    }

    /// The keys of the items that this one waits on.
    pub fn needs_of(&self, item: &Value) -> Vec<String> {
        let mut keys = keys_in(item.field(self.field));
        keys.retain(|key| !self.ticked.contains(key.as_str()));
        keys
    }

    fn apply(&self, scan: &mut Scan, source: ItemSource) -> Result<()> {
        let mut all = Vec::new();
        let mut of_open_items = Vec::new();
        let mut is_field_known = self.is_for_sample || is_field_optional(source, self.field);
        let last_id = scan.last_id();
        for first_id in (1..=last_id).step_by(BATCH) {
            let ids: Vec<i64> = (first_id..=last_id).take(BATCH).collect();
            for item in scan.items(&ids)? {
                let content = item.value()?;
                is_field_known |= content.fields().any(|(name, _)| name == self.field);
                let dependencies = self.dependencies_of(scan, &item, &content)?;
                if item.state.is_open() {
                    of_open_items.extend(&dependencies);
                }
                all.extend(dependencies);
            }
        }
        if !is_field_known && last_id > 0 {
            return Err(unknown_field(scan, self.field));
        }
        if let Some(cycle) = find_cycle(&of_open_items) {
            return Err(cycle_error(scan, &cycle)?);
        }
        all.sort_unstable();
        all.dedup();
        scan.set_dependencies(&all)?;
        scan.write_note(ORDER_FIELD, self.field)
    }

    fn dependencies_of(
        &self,
        scan: &mut Scan,
        item: &StoredItem,
        content: &Value,
    ) -> Result<Vec<Dependency>> {
        let keys = self.needs_of(content);
        let keys: Vec<&str> = keys.iter().map(String::as_str).collect();
        // A locked or ticked item keeps the row that it had, whose keys may since have gone.
        let is_current = item.state.is_open() && !self.ticked.contains(&item.key);
        let mut dependencies = Vec::new();
        for (key, found) in keys.iter().zip(scan.find(&keys)?) {
            match found {
                Some(needed) => dependencies.push(Dependency {
                    item: item.id,
                    needs: needed.id,
                }),
                None if is_current && !self.is_for_sample => {
                    return Err(unknown_key(&item.key, self.field, key));
                }
                None => {}
            }
        }
        Ok(dependencies)
    }
}

/// Whether it is no mistake if none of the items has the field.
fn is_field_optional(source: ItemSource, field: &str) -> bool {
    let shape = source.reading().shape;
    source.documents.quest.settings.after.is_none()
        || shape.is_some_and(|shape| shape.field(field).is_some())
}

/// The keys in a list, or in a text that parts them by commas.
fn keys_in(value: &Value) -> Vec<String> {
    let mut keys: Vec<String> = match value {
        Value::Text(list) => {
            // In a cell or a task's line, a list is often written as it would be in YAML.
            let list = list.trim();
            let inner = list.strip_prefix('[').and_then(|it| it.strip_suffix(']'));
            let parts = inner.unwrap_or(list).split([',', '\n']);
            parts.map(|part| normalize_key(unquoted(part))).collect()
        }
        other => {
            let entries = other.as_list().unwrap_or(std::slice::from_ref(other));
            entries.iter().map(key_in).collect()
        }
    };
    keys.retain(|key| !key.is_empty());
    keys
}

fn key_in(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::Number(number) if number.is_integer() => number.normalize().to_string(),
        other => normalize_key(&other.to_string()),
    }
}

fn unquoted(key: &str) -> &str {
    let key = key.trim();
    let inside = |quote| key.strip_prefix(quote)?.strip_suffix(quote);
    ['`', '"', '\''].into_iter().find_map(inside).unwrap_or(key)
}

/// The ids along a cycle, each of which needs the next, and the last the first.
///
/// Items that need nothing are taken away until none is left. Each that remains then needs another
/// that remains, so a walk among them must come round.
fn find_cycle(dependencies: &[Dependency]) -> Option<Vec<i64>> {
    let mut unmet: FxHashMap<i64, usize> = FxHashMap::default();
    let mut dependants: FxHashMap<i64, Vec<i64>> = FxHashMap::default();
    for &Dependency { item, needs } in dependencies {
        *unmet.entry(item).or_default() += 1;
        dependants.entry(needs).or_default().push(item);
    }
    let needed = dependants.keys().copied();
    let mut ready: Vec<i64> = needed.filter(|id| !unmet.contains_key(id)).collect();
    while let Some(id) = ready.pop() {
        for dependant in dependants.remove(&id).unwrap_or_default() {
            let count = unmet.get_mut(&dependant)?;
            *count -= 1;
            if *count == 0 {
                unmet.remove(&dependant);
                ready.push(dependant);
            }
        }
    }

    let remaining = dependencies
        .iter()
        .filter(|it| unmet.contains_key(&it.needs));
    let mut next: FxHashMap<i64, i64> = remaining.map(|it| (it.item, it.needs)).collect();
    let mut id = *unmet.keys().min()?;
    let mut walk = Vec::new();
    while let Some(needs) = next.remove(&id) {
        walk.push(id);
        id = needs;
    }
    let start = walk.iter().position(|walked| *walked == id)?;
    Some(walk.split_off(start))
}

fn cycle_error(scan: &mut Scan, cycle: &[i64]) -> Result<Error> {
    const MAX_SHOWN: usize = 12;
    let items = scan.items(&cycle[..cycle.len().min(MAX_SHOWN)])?;
    let mut keys: Vec<&str> = items.iter().map(|item| item.key.as_str()).collect();
    if cycle.len() > MAX_SHOWN {
        keys.push("…");
    }
    keys.extend(keys.first().copied());
    Ok(Error::of(
        ErrorKind::Input,
        format!("these items wait on one another: {}", keys.join(" after ")),
        "Take one of them out of the cycle. Nothing was added.",
    ))
}

fn unknown_key(item: &str, field: &str, key: &str) -> Error {
    let key = text::truncate(key, 200);
    let key = text::escape_controls(&key);
    Error::of(
        ErrorKind::Input,
        format!("item {item} comes after `{key}`, but no item has that key"),
        format!("Correct its `{field}`, whose keys are parted by commas. Nothing was added."),
    )
}

fn unknown_field(scan: &Scan, field: &str) -> Error {
    let known = scan.fields().lacks([field]).map(|(_, known)| known);
    let otherwise = "If no item needs it yet, declare it under `item` with `may have`.";
    Error::of(
        ErrorKind::Document,
        format!("`after` names the field `{field}`, which no item has"),
        suggest(field, known.unwrap_or_default(), otherwise),
    )
}
