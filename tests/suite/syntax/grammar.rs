//! The published grammars are true to the parser: it reads what they generate, and they have all its words.

use std::collections::{BTreeSet, HashMap};

use proptest::prelude::*;
use proptest::test_runner::{RngAlgorithm, TestRng};
use tangeul::syntax::{Locale, keywords, parse};

const GRAMMARS: [(Locale, &str); 2] = [
    (
        Locale::English,
        include_str!("../../../grammar/english.ebnf"),
    ),
    (Locale::Korean, include_str!("../../../grammar/korean.ebnf")),
];

/// Alternatives, each a sequence.
type Choice = Vec<Vec<Term>>;

enum Term {
    Word(&'static str),
    Symbol(&'static str),
    /// What is in brackets, and the fewest and most times to take it.
    Group(Choice, u32, u32),
}

/// The grammars have white space around every mark.
fn productions(ebnf: &'static str) -> HashMap<&'static str, Choice> {
    let code = ebnf
        .split("(*")
        .map(|part| part.split_once("*)").map_or(part, |(_, after)| after));
    let mut tokens = code.flat_map(str::split_whitespace);
    let mut productions = HashMap::new();
    while let Some(name) = tokens.next() {
        assert_eq!(tokens.next(), Some("="), "after {name}");
        productions.insert(name, choice(&mut tokens, ";"));
    }
    productions
}

fn choice(tokens: &mut impl Iterator<Item = &'static str>, closer: &str) -> Choice {
    let mut alternatives = vec![Vec::new()];
    loop {
        let term = match tokens.next().unwrap() {
            token if token == closer => return alternatives,
            "|" => {
                alternatives.push(Vec::new());
                continue;
            }
            "(" => Term::Group(choice(tokens, ")"), 1, 1),
            "[" => Term::Group(choice(tokens, "]"), 0, 1),
            "{" => Term::Group(choice(tokens, "}"), 0, 2),
            token if token.starts_with('"') => Term::Word(token.trim_matches('"')),
            token => Term::Symbol(token),
        };
        alternatives.last_mut().unwrap().push(term);
    }
}

struct Writer<'a> {
    productions: &'a HashMap<&'static str, Choice>,
    random: TestRng,
    text: String,
    /// For each open list, its last number.
    lists: Vec<u32>,
    /// How many productions are open.
    depth: usize,
    words: BTreeSet<&'static str>,
}

impl Writer<'_> {
    fn write(&mut self, choice: &Choice) {
        // Deep in a sentence, take the shortest way out, which is each first alternative.
        let is_deep = self.depth > 13;
        let taken = if is_deep {
            0
        } else {
            self.random.random_range(0..choice.len())
        };
        for term in &choice[taken] {
            match term {
                Term::Word(word) => {
                    self.words.insert(word);
                    self.word(word);
                }
                Term::Symbol(symbol) => self.symbol(symbol),
                Term::Group(inner, fewest, most) => {
                    let odds = if self.depth <= 2 { 0.8 } else { 0.25 };
                    let extra = (*fewest..*most)
                        .take_while(|_| !is_deep && self.random.random_bool(odds))
                        .count();
                    (0..*fewest as usize + extra).for_each(|_| self.write(inner));
                }
            }
        }
    }

    fn word(&mut self, word: &str) {
        self.text.extend([" ", word]);
    }

    fn line(&mut self, marker: &str) {
        self.text
            .extend(["\n", &"    ".repeat(self.lists.len()), marker]);
    }

    fn symbol(&mut self, symbol: &'static str) {
        match symbol {
            "HEADING" => self.line("##"),
            "ITEM" => self.line("-"),
            "NUMBERED" => {
                let number = self.lists.pop().unwrap() + 1;
                self.lists.push(number);
                self.line(&format!("{number}."));
            }
            "INDENT" => self.lists.push(0),
            "DEDENT" => _ = self.lists.pop(),
            "NAME" | "CODE" => self.word(&format!("`n{}`", self.text.len())),
            "QUOTED" => self.word("\"some text\""),
            "NUMBER" => self.word("12.5"),
            "PERCENT" => self.word("43%"),
            "position" => {
                self.word("(");
                self.symbol("value");
                self.word(")");
            }
            "WHOLE" => self.word("30"),
            "WEIGHT" => self.word("0.25"),
            "CLOCK" => self.word("7:00"),
            "TYPE" => self.word("Text"),
            "WORDS" => self.word("gold member"),
            name => {
                self.depth += 1;
                self.write(self.productions.get(name).expect(name));
                self.depth -= 1;
            }
        }
    }
}

#[test]
fn the_parser_reads_what_a_grammar_generates_and_has_no_other_words() {
    for (locale, ebnf) in GRAMMARS {
        let productions = productions(ebnf);
        let random = TestRng::from_seed(RngAlgorithm::XorShift, &[27; 16]);
        let (text, lists, depth, words) = Default::default();
        let mut writer = Writer {
            productions: &productions,
            random,
            text,
            lists,
            depth,
            words,
        };
        for _ in 0..2000 {
            writer.symbol("document");
            let text = std::mem::take(&mut writer.text);
            let parsed = parse(&text, 0);
            assert_eq!(parsed.locale, locale);
            if let Some(finding) = parsed.diagnostics.first() {
                let (before, after) = text.split_at(finding.span.start as usize);
                panic!(
                    "{}: {} ▶{}",
                    finding.message,
                    before.lines().last().unwrap(),
                    after.lines().next().unwrap()
                );
            }
        }
        let unwritten: Vec<_> = keywords(locale)
            .iter()
            .copied()
            .filter(|word| !writer.words.contains(word))
            .collect();
        assert_eq!(
            unwritten, [""; 0],
            "the {locale:?} grammar never produced these"
        );
    }
}
