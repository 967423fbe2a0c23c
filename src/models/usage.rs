//! Reading the token counts that providers report.

use super::envelope::whole_number;
use crate::turn::Tokens;
use crate::value::Value;

/// The sums of these fields of `usage`. A sum with none of its fields present is unknown.
pub fn tokens(usage: &Value, prompt: &[&str], reply: &[&str]) -> Tokens {
    let sum = |names: &[&str]| {
        names
            .iter()
            .filter_map(|name| whole_number(usage.field(name)))
            .reduce(u64::saturating_add)
    };
    Tokens::new(sum(prompt), sum(reply))
}

/// Usage as Anthropic reports it, where cached input is counted apart.
pub fn tokens_with_cache(usage: &Value) -> Tokens {
    let prompt = [
        "input_tokens",
        "cache_read_input_tokens",
        "cache_creation_input_tokens",
    ];
    let output_details = usage.field("output_tokens_details");
    Tokens {
        cache_read: whole_number(usage.field("cache_read_input_tokens")),
        cache_write: whole_number(usage.field("cache_creation_input_tokens")),
        reasoning: whole_number(output_details.field("thinking_tokens")),
        ..tokens(usage, &prompt, &["output_tokens"])
    }
}

/// Usage as OpenAI reports it: the fields `prompt` and `reply`, each with its details beside it.
pub fn tokens_with_details(usage: &Value, prompt: &str, reply: &str) -> Tokens {
    let prompt_details = usage.field(&[prompt, "_details"].concat());
    let reply_details = usage.field(&[reply, "_details"].concat());
    let counted = tokens(usage, &[prompt], &[reply]);
    let reasoning = whole_number(reply_details.field("reasoning_tokens"));

    // xAI and Google leave reasoning out of the reply's count, but not out of the total.
    let total: Option<u64> = whole_number(usage.field("total_tokens"));
    let beyond_prompt = match (total, counted.prompt) {
        (Some(total), Some(prompt)) => total.checked_sub(prompt),
        _ => None,
    };
    // Reasoning that is more than the reply's count cannot be within it.
    let with_reasoning = match (counted.reply, reasoning) {
        (Some(reply), Some(reasoning)) if reasoning > reply => {
            Some(reply.saturating_add(reasoning))
        }
        _ => None,
    };
    Tokens {
        prompt: counted.prompt,
        reply: counted.reply.max(beyond_prompt).max(with_reasoning),
        cache_read: whole_number(prompt_details.field("cached_tokens")),
        cache_write: whole_number(prompt_details.field("cache_write_tokens")),
        reasoning,
    }
}

/// Takes a stream's `latest` counts into `usage`. They are running totals, so one that is left out
/// stays as it was.
pub fn update_counts(usage: &mut Value, latest: &Value) {
    if usage.is_null() && latest.fields().next().is_some() {
        *usage = latest.clone();
        return;
    }
    for (name, count) in latest.fields() {
        if !count.is_null() {
            *usage = usage.with_field(name, count.clone());
        }
    }
}
