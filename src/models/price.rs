//! What a call costs: by the model option `price`, or else by the table of `genai-prices`.

use std::str::FromStr;
use std::sync::OnceLock;

use genai_prices::{Calculator, PriceRequest, Usage, UsageKey};

use crate::turn::{Dollars, Tokens};
use crate::value::Decimal;

const MILLION: u64 = 1_000_000;

/// A model's prices, in dollars a million tokens.
///
/// It is written `IN/OUT`, or `IN/OUT/CACHE_READ/CACHE_WRITE`. A cache's price that is left out is
/// the same as `IN`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Price {
    /// For the prompt.
    pub input: Dollars,
    /// For the reply, with its reasoning.
    pub output: Dollars,
    /// For the part of the prompt that was read from the service's cache.
    pub cache_read: Dollars,
    /// For the part of the prompt that was written to it.
    pub cache_write: Dollars,
}

impl FromStr for Price {
    type Err = &'static str;

    fn from_str(written: &str) -> Result<Self, Self::Err> {
        let amounts = written
            .split('/')
            .map(str::parse)
            .collect::<Result<Vec<Dollars>, _>>()?;
        match amounts[..] {
            [input, output, ref cache @ ..] if cache.len() <= 2 => Ok(Self {
                input,
                output,
                cache_read: cache.first().copied().unwrap_or(input),
                cache_write: cache.get(1).copied().unwrap_or(input),
            }),
            _ => Err("write IN/OUT, as in 3/15"),
        }
    }
}

impl Price {
    fn of(&self, counts: BilledCounts) -> Option<Dollars> {
        let uncached = counts.prompt - counts.cache_read - counts.cache_write;
        let mut sum = Dollars::ZERO;
        for (price, count) in [
            (self.input, uncached),
            (self.cache_read, counts.cache_read),
            (self.cache_write, counts.cache_write),
            (self.output, counts.reply),
        ] {
            sum = sum + price.scaled(count, MILLION)?;
        }
        Some(sum)
    }
}

/// A call's counts, with the cache's held within the prompt's whatever the service claimed.
#[derive(Clone, Copy)]
struct BilledCounts {
    prompt: u64,
    cache_read: u64,
    cache_write: u64,
    reply: u64,
}

impl From<Tokens> for BilledCounts {
    fn from(tokens: Tokens) -> Self {
        let prompt = tokens.prompt.unwrap_or(0);
        let cache_read = tokens.cache_read.unwrap_or(0).min(prompt);
        Self {
            prompt,
            cache_read,
            cache_write: tokens.cache_write.unwrap_or(0).min(prompt - cache_read),
            reply: tokens.reply.unwrap_or(0),
        }
    }
}

/// Which of a model's rates a call is billed at.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Rate<'a> {
    Standard,
    Batch,
    /// A service tier other than the standard one.
    Tier(&'a str),
}

impl<'a> Rate<'a> {
    /// The rate of a service tier, by any vendor's name for it.
    pub fn of_tier(tier: Option<&'a str>) -> Self {
        match tier {
            None | Some("auto" | "default" | "standard" | "standard_only" | "unspecified") => {
                Self::Standard
            }
            // Groq's name for its standard tier.
            Some("on_demand") => Self::Standard,
            Some("batch") => Self::Batch,
            Some(tier) => Self::Tier(tier),
        }
    }
}

/// Where one model's prices come from.
pub enum PriceList {
    Unknown,
    Given(Price),
    Listed(ListedModel),
}

/// A model whose prices are the table's.
pub struct ListedModel {
    name: String,
    /// Whose API it speaks.
    api_vendor: String,
    address: Option<String>,
    vendor: OnceLock<String>,
}

impl ListedModel {
    /// The table's name for its vendor. Many vendors speak one API, so the server's address says
    /// whose it is. An address that the table does not know is taken for a gateway to the API's own.
    fn vendor(&self) -> &str {
        self.vendor.get_or_init(|| {
            let owner = self.address.as_deref().and_then(|address| {
                let found = Calculator::bundled().find_provider(None, Some(address));
                found.ok().flatten()
            });
            owner.map_or_else(|| self.api_vendor.clone(), |owner| owner.id().to_owned())
        })
    }
}

impl PriceList {
    /// The table's prices for `model`, which speaks the API of `vendor`.
    pub fn listed(vendor: &str, address: Option<&str>, model: &str) -> Self {
        // The table is slow to read, so that is done while the first calls are made. Should the
        // thread not start, the table is read when it is first needed.
        std::thread::Builder::new().spawn(Calculator::bundled).ok();
        Self::Listed(ListedModel {
            name: model.trim_start_matches("models/").to_owned(),
            api_vendor: vendor.to_owned(),
            address: address.map(str::to_owned),
            vendor: OnceLock::new(),
        })
    }

    /// The cost of a call, if it is known. `answered_by` is the model that the service named.
    pub fn cost(&self, answered_by: Option<&str>, tokens: Tokens, rate: Rate) -> Option<Dollars> {
        match self {
            Self::Unknown => None,
            Self::Given(price) if rate == Rate::Batch => price.of(tokens.into())?.scaled(1, 2),
            Self::Given(price) => price.of(tokens.into()),
            Self::Listed(listed) => answered_by
                .into_iter()
                .chain([listed.name.as_str()])
                .find_map(|model| listed_cost(listed.vendor(), model, tokens.into(), rate)),
        }
    }
}

fn listed_cost(vendor: &str, model: &str, counts: BilledCounts, rate: Rate) -> Option<Dollars> {
    let usage = Usage::from([
        (UsageKey::INPUT_TOKENS, counts.prompt as f64),
        (UsageKey::CACHE_READ_TOKENS, counts.cache_read as f64),
        (UsageKey::CACHE_WRITE_TOKENS, counts.cache_write as f64),
        (UsageKey::OUTPUT_TOKENS, counts.reply as f64),
    ]);
    let request = || PriceRequest::new(model, &usage).with_provider_id(vendor);
    // The table works in binary fractions. Rounding to twelve places gives back the exact decimal.
    let look_up = |request: PriceRequest| {
        let total = genai_prices::calculate(&request).ok()?.total_price;
        Decimal::try_from(total).ok().map(Dollars::new)
    };
    let standard = look_up(request())?;
    let special = look_up(match rate {
        Rate::Standard => return Some(standard),
        Rate::Batch => request().with_price_context("processing", "batch"),
        Rate::Tier(tier) => request().with_price_context("service_tier", tier),
    })?;

    // For a rate that it lacks, the table gives the standard one.
    match rate {
        _ if special != standard || standard == Dollars::ZERO => Some(special),
        Rate::Batch | Rate::Tier("flex") => standard.scaled(1, 2),
        _ => None,
    }
}
