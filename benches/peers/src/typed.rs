//! The floor: the rules as Rust over a struct, which borrows its texts from the JSON.

use std::borrow::Cow;

use regex::Regex;

use crate::engines::{Engine, bits, patterns};
use crate::rules::{CATEGORIES, CURRENCIES, EMBARGOED};

/// serde borrows only a `Cow` that is itself the field, so a list's entries need this too.
#[derive(serde::Deserialize)]
struct Borrowed<'j>(#[serde(borrow)] Cow<'j, str>);

#[derive(serde::Deserialize)]
pub struct Invoice<'j> {
    #[serde(borrow)]
    id: Borrowed<'j>,
    kind: Borrowed<'j>,
    status: Borrowed<'j>,
    vendor: Borrowed<'j>,
    email: Borrowed<'j>,
    currency: Borrowed<'j>,
    country: Borrowed<'j>,
    category: Borrowed<'j>,
    amount: f64,
    tax: f64,
    discount: f64,
    confidence: f64,
    title: Borrowed<'j>,
    summary: Borrowed<'j>,
    tags: Vec<Borrowed<'j>>,
    quantities: Vec<i64>,
}

pub struct Typed(Option<[Regex; 2]>);

impl Engine for Typed {
    type Parsed<'j> = Invoice<'j>;

    fn new(count: usize) -> Self {
        Self(patterns(count))
    }

    fn parse<'j>(&self, json: &'j str) -> Self::Parsed<'j> {
        serde_json::from_str(json).unwrap()
    }

    fn fired(&mut self, invoice: &Invoice) -> u32 {
        let summary = &*invoice.summary.0;
        let patterns = self.0.as_ref();
        bits([
            invoice.amount <= 0.0,
            invoice.amount > 100_000.0,
            invoice.tax < 0.0,
            invoice.tax > invoice.amount,
            invoice.discount > 50.0,
            invoice.confidence < 60.0,
            invoice.kind.0 != "invoice",
            invoice.status.0 == "draft",
            invoice.vendor.0 == "unknown",
            !CURRENCIES.contains(&&*invoice.currency.0),
            EMBARGOED.contains(&&*invoice.country.0),
            !CATEGORIES.contains(&&*invoice.category.0),
            invoice.title.0.is_empty(),
            invoice.tags.is_empty(),
            summary.contains("TODO"),
            summary.contains("as an AI"),
            !summary.contains("total"),
            invoice.quantities.iter().any(|n| *n <= 0),
            patterns.is_some_and(|[email, _]| !email.is_match(&invoice.email.0)),
            patterns.is_some_and(|[_, id]| !id.is_match(&invoice.id.0)),
        ])
    }
}
