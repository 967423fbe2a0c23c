//! A picture as Mermaid or DOT, for other programs to lay out.

use std::fmt::Write;

use super::legend::Symbol;
use super::{Arrow, ArrowKind, Card, CardColours, Picture, SIGNATURE, captions};

impl Picture {
    /// The picture as a Mermaid flowchart.
    pub fn mermaid(&self) -> String {
        let mut chart = format!("%% {SIGNATURE}\nflowchart {}\n", self.direction());
        for (index, card) in self.cards.iter().enumerate() {
            let label = card
                .plain_lines()
                .map(|line| mermaid_text(&line))
                .collect::<Vec<_>>()
                .join("<br>");
            let CardColours { fill, outline } = card.kind.colours();
            let _ = writeln!(chart, "  n{index}[\"{label}\"]");
            let _ = writeln!(
                chart,
                "  style n{index} fill:{fill},stroke:{outline},color:#1d2530,text-align:left"
            );
        }
        for arrow in &self.arrows {
            let shaft = match arrow.kind {
                ArrowKind::Leads => "-->",
                ArrowKind::Attacks => "--x",
                ArrowKind::Supersedes => "-.->",
            };
            let label = if arrow.label.is_empty() {
                String::new()
            } else {
                format!("|\"{}\"|", arrow.label)
            };
            let _ = writeln!(chart, "  n{} {shaft}{label} n{}", arrow.from, arrow.to);
        }
        chart + &self.mermaid_legend()
    }

    fn mermaid_legend(&self) -> String {
        let title = captions::LEGEND.text(self.locale);
        let mut legend = format!("  subgraph legend [\"{title}\"]\n");
        for (index, (symbol, meaning)) in self.legend().into_iter().enumerate() {
            let CardColours { fill, outline } = symbol.colours();
            let label = symbol.label(meaning);
            let _ = writeln!(legend, "    k{index}[\"{}\"]", mermaid_text(&label));
            let _ = writeln!(
                legend,
                "    style k{index} fill:{fill},stroke:{outline},color:#1d2530"
            );
        }
        legend + "  end\n"
    }

    /// The picture in Graphviz's DOT language.
    pub fn dot(&self) -> String {
        let mut graph = format!(
            "// {SIGNATURE}\ndigraph {{\n  rankdir={};\n",
            self.direction()
        );
        graph += "  node [shape=box, style=\"rounded,filled\", fontname=\"sans-serif\"];\n";
        graph += "  edge [fontname=\"sans-serif\"];\n";
        for (index, card) in self.cards.iter().enumerate() {
            let label: String = card
                .plain_lines()
                .map(|line| dot_text(&line) + "\\l")
                .collect();
            let CardColours { fill, outline } = card.kind.colours();
            let _ = writeln!(
                graph,
                "  n{index} [label=\"{label}\", fillcolor=\"{fill}\", color=\"{outline}\"];"
            );
        }
        for arrow in &self.arrows {
            let style = if arrow.kind == ArrowKind::Supersedes {
                "dashed"
            } else {
                "solid"
            };
            let Arrow {
                from, to, label, ..
            } = arrow;
            let colour = arrow.kind.colour();
            let _ = writeln!(
                graph,
                "  n{from} -> n{to} [label=\"{label}\", color=\"{colour}\", style={style}];"
            );
        }
        graph + &self.dot_legend() + "}\n"
    }

    fn dot_legend(&self) -> String {
        let title = captions::LEGEND.text(self.locale);
        let mut legend = format!("  subgraph cluster_legend {{\n    label=\"{title}\";\n");
        for (index, (symbol, meaning)) in self.legend().into_iter().enumerate() {
            let CardColours { fill, outline } = symbol.colours();
            let label = symbol.label(meaning);
            let _ = writeln!(
                legend,
                "    k{index} [label=\"{label}\", fillcolor=\"{fill}\", color=\"{outline}\"];"
            );
        }
        legend + "  }\n"
    }

    fn direction(&self) -> &'static str {
        if self.horizontal { "LR" } else { "TB" }
    }
}

/// These notations cannot draw an arrow that joins nothing, so the legend has a box for it too.
impl Symbol {
    fn colours(self) -> CardColours {
        match self {
            Self::Card(kind) => kind.colours(),
            Self::Arrow(kind) => CardColours {
                fill: "#ffffff",
                outline: kind.colour(),
            },
        }
    }

    fn label(self, meaning: &str) -> String {
        match self {
            Self::Card(_) => meaning.to_owned(),
            Self::Arrow(ArrowKind::Supersedes) => format!("⇢ {meaning}"),
            Self::Arrow(_) => format!("→ {meaning}"),
        }
    }
}

impl Card {
    fn plain_lines(&self) -> impl Iterator<Item = String> {
        std::iter::once(&self.heading)
            .chain(&self.lines)
            .map(super::StyledLine::plain)
    }
}

/// Mermaid reads HTML, Markdown, icons and formulas in a label, so nearly all punctuation goes by
/// number.
fn mermaid_text(text: &str) -> String {
    let mut escaped = String::new();
    for c in text.chars() {
        if c.is_ascii_punctuation() && !matches!(c, ',' | '-') {
            let _ = write!(escaped, "#{};", u32::from(c));
        } else {
            escaped.push(c);
        }
    }
    escaped
}

fn dot_text(text: &str) -> String {
    text.replace('\\', "\\\\")
        .replace('"', "\\\"")
        .replace('&', "&amp;")
}
