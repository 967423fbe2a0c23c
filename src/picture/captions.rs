//! The few words of a picture or a list that are not the document's own.

use crate::syntax::Locale;

/// In English and in Korean, with `{}` where something may be filled in.
#[derive(Clone, Copy)]
pub struct Caption {
    english: &'static str,
    korean: &'static str,
}

pub const WHEN: Caption = Caption::new("when {}", "{}");
pub const THAT_IS: Caption = Caption::new("that is, {}", "즉, {}");
pub const STEP: Caption = Caption::new("step {}", "{}단계");
pub const CHECKED: Caption = Caption::new("is checked by", "판정에 쓰인다");
pub const UNTIL: Caption = Caption::new("until", "성립할 때까지");
pub const ELSEWHERE: Caption = Caption::new("in {}", "{} 에 있다");
pub const SUPPORTS: Caption = Caption::new("establishes", "성립시킨다");
pub const ATTACKS: Caption = Caption::new("counts against", "공격한다");
pub const ATTACKS_WITH: Caption = Caption::new("counts against, force {}", "{}의 세기로 공격한다");
pub const SUPERSEDES: Caption = Caption::new("supersedes", "배제한다");
pub const SUPERSEDES_REST: Caption = Caption::new("supersedes, in order", "순서대로 배제한다");
pub const ANY_COUNTS: Caption = Caption::new(
    "if any of these rules counts",
    "이 규칙 중 하나라도 해당하면",
);
pub const NONE_COUNTS: Caption = Caption::new("if no rule counts", "해당하는 규칙이 없으면");
pub const NONE_APPLIES: Caption = Caption::new(
    "if no general rule applies",
    "일반 규칙이 하나도 맞지 않으면",
);
pub const OTHERWISE: Caption = Caption::new("otherwise", "아니면");
pub const BUILT_IN: Caption =
    Caption::new("{} is built in, level fail", "{}: 내장 규칙, 실패 수준");
pub const MISSHAPEN: Caption = Caption::new(
    "when the reply does not have this shape",
    "응답이 다음 형식에 맞지 않을 때",
);
pub const PROTECTED: Caption = Caption::new(
    "when the change touches a protected path",
    "변경이 보호된 경로를 건드릴 때",
);
pub const BREAKS: Caption = Caption::new(
    "when an earlier PASS would no longer pass",
    "앞서 통과한 항목이 더는 통과하지 못할 때",
);
pub const LEGEND: Caption = Caption::new("Legend", "범례");
pub const REPLY: Caption = Caption::new("The reply is {}.", "응답의 형식: {}");
pub const RULES: Caption = Caption::new("Rules:", "규칙:");
pub const EDGES: Caption = Caption::new("Between the rules:", "규칙 사이의 관계:");
pub const TERMS: Caption = Caption::new("Where:", "정의:");
pub const TALLY: Caption = Caption::new(
    "A rule counts when it holds and no other excuses or supersedes it. The gravest level that \
     counts is the verdict: block, skip, fail, then review. If none counts, the reply passes.",
    "조건이 맞고 다른 규칙에 의해 무효가 되거나 배제되지 않은 규칙이 해당한다. \
     판정은 해당하는 규칙 중 가장 무거운 수준이다: 차단, 건너뜀, 실패, 검토 순. \
     해당하는 규칙이 없으면 통과한다.",
);
pub const TALLY_OF_MUSTS: Caption = Caption::new(
    "A rule that must hold counts when it does not.",
    "필수 규칙은 조건이 맞지 않을 때 해당한다.",
);

impl Caption {
    pub const fn new(english: &'static str, korean: &'static str) -> Self {
        Self { english, korean }
    }

    pub fn text(self, locale: Locale) -> &'static str {
        match locale {
            Locale::English => self.english,
            Locale::Korean => self.korean,
        }
    }

    /// Its text, with `filling` in place of `{}`.
    pub fn filled(self, locale: Locale, filling: impl std::fmt::Display) -> String {
        self.text(locale).replacen("{}", &filling.to_string(), 1)
    }
}
