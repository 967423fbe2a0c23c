//! Arbitrary trees, with names and texts that Markdown or a particle could spoil.

use std::time::Duration;

use proptest::collection::vec;
use proptest::option::of as maybe;
use proptest::prelude::*;
use proptest::sample::select;
use tangeul::diagnostic::Span;
use tangeul::syntax::tree::*;
use tangeul::value::{Decimal, Text};

const SPAN: Span = Span {
    file: 0,
    start: 0,
    end: 0,
};

fn named(text: &str) -> Name {
    Name {
        text: text.into(),
        span: SPAN,
    }
}

fn name() -> BoxedStrategy<Name> {
    let names = [
        "a",
        "now",
        "is empty",
        "금액",
        "사용자",
        "의",
        " b ",
        "`",
        "x``y",
        "*",
        "\"q\"",
        "<b>",
        "a|b",
        "1.",
        "\\",
    ];
    select(names.to_vec()).prop_map(named).boxed()
}

fn function() -> BoxedStrategy<Function> {
    (maybe(name()), name())
        .prop_map(|(alias, name)| Function { alias, name })
        .boxed()
}

fn text() -> BoxedStrategy<Text> {
    let pieces = [
        "a", "말", " ", "\t", "*", "_", "~", "`", "\\", "<", "<b>", "&", "&amp;", "[", "](x)", "!",
        "#", "|", "'", "1",
    ];
    // A text with a line break cannot be verbatim, so it cannot also hold a quotation mark.
    let texts = [&["\"", "“", "”"][..], &["\n"]]
        .map(|more| vec(select([&pieces[..], more].concat()), 0..5));
    prop::strategy::Union::new(texts)
        .prop_map(|pieces| pieces.concat().into())
        .boxed()
}

fn weight() -> BoxedStrategy<Decimal> {
    prop_oneof![
        Just(Decimal::ONE),
        (0..10_000_i64).prop_map(|n| Decimal::new(n, 4))
    ]
    .boxed()
}

fn spanned(kind: impl Strategy<Value = ValueKind> + 'static) -> BoxedStrategy<Value> {
    kind.prop_map(|kind| Value { kind, span: SPAN }).boxed()
}

fn literal() -> BoxedStrategy<Value> {
    spanned(prop_oneof![
        (any::<i64>(), 0..20_u32)
            .prop_map(|(digits, scale)| ValueKind::Number(Decimal::new(digits, scale))),
        any::<bool>().prop_map(ValueKind::Bool),
        (0..2000_i64).prop_map(|tenths| ValueKind::Percent(Decimal::new(tenths, 1))),
        text().prop_map(ValueKind::Text),
    ])
}

/// `value`, or bare words.
fn operand(value: &BoxedStrategy<Value>) -> BoxedStrategy<Value> {
    let words = [
        "VIP",
        "gold member",
        "65°C",
        "2027-01-01",
        "free plus",
        "a*b*c",
        "실패",
        "성과",
        "우수 고객",
        "100원",
    ];
    prop_oneof![4 => value.clone(), 1 => spanned(select(words.to_vec()).prop_map(|w| ValueKind::Words(w.into())))]
        .boxed()
}

fn kind() -> BoxedStrategy<Type> {
    let word = select(vec!["Text", "URL"]).prop_map(|word| Type::Word(named(word)));
    let simple = prop_oneof![
        word,
        name().prop_map(Type::Shape),
        vec(literal(), 1..3).prop_map(Type::OneOf),
        spanned(vec(name(), 1..3).prop_map(ValueKind::Path))
            .prop_map(|path| Type::OneOf(vec![path])),
    ];
    simple
        .prop_recursive(2, 3, 1, |entry| {
            entry.prop_map(|entry| Type::List(Box::new(entry)))
        })
        .boxed()
}

fn value() -> BoxedStrategy<Value> {
    use {Binary::*, Unary::*};
    let path = || vec(name(), 1..3);
    let named = prop_oneof![
        3 => path().prop_map(ValueKind::Path),
        1 => path().prop_map(ValueKind::Spec),
        1 => Just(ValueKind::Today),
        1 => function().prop_map(|called| ValueKind::ResultOf(Box::new(called))),
    ];
    let computed = move |inner: BoxedStrategy<Value>| {
        let boxed = || inner.clone().prop_map(Box::new);
        let unary = select(vec![
            AbsoluteValue,
            NumbersIn,
            DatesIn,
            Count,
            Sum,
            Least,
            Greatest,
            First,
            Last,
            Distinct,
            Length,
            Trimmed,
            LowerCase,
            UpperCase,
            Words,
            Lines,
            Sentences,
            EmailAddressesIn,
            Domain,
            Hour,
            Weekday,
            Average,
            Sorted,
            Paragraphs,
        ]);
        let binary = select(vec![
            Plus,
            Minus,
            Times,
            DividedBy,
            RoundedTo,
            Otherwise,
            Entry,
            Parts,
            Occurrences,
            Days,
            Years,
        ]);
        spanned(prop_oneof![
            3 => (unary, boxed()).prop_map(|(unary, a)| ValueKind::Unary(unary, a)),
            6 => (binary, boxed(), boxed()).prop_map(|(binary, a, b)| ValueKind::Binary(binary, a, b)),
            1 => vec(operand(&inner), 0..3).prop_map(ValueKind::List),
            1 => (boxed(), path()).prop_map(|(a, names)| ValueKind::Fields(a, names)),
            1 => (boxed(), name()).prop_map(|(a, pattern)| ValueKind::PartsAtPattern(a, Box::new(pattern))),
            1 => (name(), boxed()).prop_map(|(pattern, a)| ValueKind::MatchesOf(Box::new(pattern), a)),
            1 => (boxed(), boxed(), name()).prop_map(|(value, list, binder)| ValueKind::ForEach { value, list, binder: Box::new(binder) }),
            2 => filter(&inner, one_line(&inner)),
            1 => boxed().prop_map(|whole| ValueKind::PercentOf(Decimal::TEN, whole)),
            2 => (one_line(&inner).prop_map(Box::new), boxed(), boxed())
                .prop_map(|(condition, then, otherwise)| ValueKind::If { condition, then, otherwise }),
        ])
    };
    prop_oneof![literal(), spanned(named)]
        .prop_recursive(3, 12, 2, computed)
        .boxed()
}

fn filter(
    list: &BoxedStrategy<Value>,
    condition: BoxedStrategy<Condition>,
) -> BoxedStrategy<ValueKind> {
    let parts = (
        list.clone().prop_map(Box::new),
        name(),
        condition.prop_map(Box::new),
    );
    parts
        .prop_map(|(list, binder, condition)| ValueKind::Where {
            list,
            binder: Box::new(binder),
            condition,
        })
        .boxed()
}

fn placed(kind: impl Strategy<Value = ConditionKind> + 'static) -> BoxedStrategy<Condition> {
    kind.prop_map(|kind| Condition { kind, span: SPAN }).boxed()
}

fn test(value: &BoxedStrategy<Value>) -> BoxedStrategy<ConditionKind> {
    use Relation::*;
    let orderings = [GreaterThan, LessThan, AtLeast, AtMost];
    let relation = select(
        [
            &orderings[..],
            &[
                Equals,
                In,
                Contains,
                ContainsWord,
                StartsWith,
                EndsWith,
                AppearsIn,
            ],
        ]
        .concat(),
    );
    let members = |list: Value| match list.kind {
        ValueKind::Number(_)
        | ValueKind::Percent(_)
        | ValueKind::Bool(_)
        | ValueKind::Text(_)
        | ValueKind::Words(_) => Value {
            kind: ValueKind::List(vec![list]),
            span: SPAN,
        },
        _ => list,
    };
    let against = (relation, operand(value)).prop_map(move |(relation, right)| match relation {
        In => Test::Against(In, members(right)),
        _ => Test::Against(relation, right),
    });
    let quantifier = select(vec![Quantifier::Any, Quantifier::All]);
    let order = select(vec![TimeOrder::Before, TimeOrder::After]);
    let truth = Just(Test::Against(
        Equals,
        Value {
            kind: ValueKind::Bool(true),
            span: SPAN,
        },
    ));
    let test = prop_oneof![
        8 => against,
        1 => truth,
        1 => (quantifier, operand(value)).prop_map(move |(quantifier, list)| Test::ContainsEntries(quantifier, members(list))),
        1 => (order, operand(value)).prop_map(|(order, right)| Test::InTime(order, right)),
        1 => [value.clone(), value.clone()].prop_map(|ends| Test::Between(Box::new(ends))),
        1 => Just(Test::Empty),
        1 => Just(Test::AlreadyPassed),
        1 => kind().prop_map(Test::Valid),
        1 => name().prop_map(Test::Matches),
    ];
    let parts = (
        value.clone(),
        test,
        any::<bool>(),
        prop::bool::weighted(0.2),
        prop::bool::weighted(0.2),
    );
    let test = parts.prop_map(move |(left, test, negative, ignoring_case, if_given)| {
        let negative = negative
            && !matches!(&test, Test::Against(relation, _) if orderings.contains(relation));
        ConditionKind::Test {
            left,
            test,
            negative,
            ignoring_case,
            if_given,
        }
    });
    test.boxed()
}

/// `not` or a quantifier around `inner`.
fn around(
    value: &BoxedStrategy<Value>,
    inner: BoxedStrategy<Condition>,
) -> BoxedStrategy<Condition> {
    let inner = inner.prop_map(Box::new);
    let quantifier = select(vec![Quantifier::Any, Quantifier::All, Quantifier::None]);
    let quantified = (quantifier, value.clone(), name(), inner.clone()).prop_map(
        |(quantifier, list, binder, body)| ConditionKind::Quantified {
            quantifier,
            list,
            binder,
            body,
        },
    );
    placed(prop_oneof![inner.prop_map(ConditionKind::Not), quantified])
}

fn one_line(value: &BoxedStrategy<Value>) -> BoxedStrategy<Condition> {
    let simple =
        placed(prop_oneof![6 => test(value), 1 => function().prop_map(ConditionKind::Holds)]);
    prop_oneof![3 => simple.clone(), 1 => around(value, simple)].boxed()
}

fn condition(value: &BoxedStrategy<Value>) -> BoxedStrategy<Condition> {
    let value = value.clone();
    let deeper = one_line(&value).prop_recursive(3, 8, 2, move |inner| {
        let rest = vec(
            (select(vec![Connective::And, Connective::Or]), inner.clone()),
            1..3,
        );
        let list = (inner.clone(), rest).prop_map(|(first, rest)| ConditionKind::List {
            first: Box::new(first),
            rest,
        });
        prop_oneof![placed(list), around(&value, inner)]
    });
    deeper.boxed()
}

/// Whether it is read as it is before `as` a function, where `43%` and `today` are text.
fn is_never_words(value: &Value) -> bool {
    let tree = format!("{value:?}");
    let forms = [
        "Percent",
        "Today",
        "If",
        "Hour",
        "Weekday",
        "Average",
        "Sorted",
        "Paragraphs",
        "Years",
    ];
    !forms.iter().any(|form| tree.contains(form))
}

fn definition(value: &BoxedStrategy<Value>) -> BoxedStrategy<Definition> {
    let field = (name(), kind(), any::<bool>()).prop_map(|(name, kind, optional)| Field {
        name,
        kind,
        optional,
    });
    let filtered = spanned(filter(value, condition(value)));
    let counted = spanned(
        filtered
            .clone()
            .prop_map(|list| ValueKind::Unary(Unary::Count, Box::new(list))),
    );
    let meant = prop_oneof![4 => operand(value), 1 => filtered, 1 => counted];
    let limit = || maybe(1..9000_u64);
    let local_ground = prop_oneof![
        operand(value).prop_map(Meaning::File),
        (name(), limit()).prop_map(|(words, within_seconds)| Meaning::Command {
            words,
            within_seconds
        }),
        (value.clone(), limit()).prop_map(|(line, within_seconds)| Meaning::CommandIn {
            line,
            within_seconds
        }),
    ];
    let meaning = prop_oneof![
        6 => meant.clone().prop_map(|value| Meaning::Value { value, constructor: None }),
        2 => (meant.prop_filter("it would be text", is_never_words), function())
            .prop_map(|(value, constructor)| Meaning::Value { value, constructor: Some(constructor) }),
        1 => (name(), text()).prop_map(|(format, path)| Meaning::Reads { format, path }),
        1 => vec(field, 1..3).prop_map(Meaning::Shape),
        1 => operand(value).prop_map(Meaning::Page),
        1 => operand(value).prop_map(Meaning::MailServers),
        2 => local_ground.clone(),
        1 => local_ground.prop_map(|ground| Meaning::BeforeChange(Box::new(ground))),
    ];
    (name(), meaning)
        .prop_map(|(name, meaning)| Definition {
            name,
            meaning,
            span: SPAN,
        })
        .boxed()
}

fn rule(value: &BoxedStrategy<Value>) -> BoxedStrategy<Rule> {
    let uses = (function(), vec(name(), 0..3), vec(name(), 0..3)).prop_map(
        |(function, with, grounded_on)| RuleBody::Uses {
            function,
            with,
            grounded_on,
        },
    );
    let body = prop_oneof![5 => condition(value).prop_map(RuleBody::When), 1 => uses];
    (name(), body)
        .prop_map(|(name, body)| Rule {
            name,
            body,
            span: SPAN,
        })
        .boxed()
}

fn requirement() -> BoxedStrategy<Requirement> {
    (name(), maybe(kind()), any::<bool>())
        .prop_map(|(name, kind, optional)| Requirement {
            name,
            kind,
            optional,
        })
        .boxed()
}

fn node(value: &BoxedStrategy<Value>) -> BoxedStrategy<Node> {
    let role = select(vec![
        Role::General,
        Role::Counter,
        Role::Except,
        Role::MustHold,
    ]);
    let level = maybe(select(vec![
        Level::Review,
        Level::Fail,
        Level::Skip,
        Level::Block,
    ]));
    let bound = (
        maybe(function()),
        vec(name(), 0..3),
        maybe(function()),
        maybe(weight()),
        vec(name(), 0..3),
    );
    let details = (maybe(text()), vec(operand(value), 0..2), maybe(text()));
    let node = (name(), role, level, bound, details).prop_map(
        |(
            name,
            role,
            level,
            (using, with, checking, qualifier, grounded_on),
            (expect, show, coach),
        )| Node {
            name,
            role,
            using: using.map(Box::new),
            with,
            checking: checking.map(Box::new),
            qualifier,
            grounded_on,
            level,
            expect,
            show,
            coach,
        },
    );
    node.boxed()
}

fn step() -> BoxedStrategy<Step> {
    let action = prop_oneof![
        (function(), any::<bool>()).prop_map(|(function, once)| Action::Do { function, once }),
        function().prop_map(Action::Undo),
        name().prop_map(Action::Run),
    ];
    let relation = select(vec![
        Relation::AtLeast,
        Relation::GreaterThan,
        Relation::LessThan,
        Relation::AtMost,
    ]);
    let certainty = (relation, 0..1200_i64).prop_map(|(relation, n)| Certainty {
        relation,
        percent: Decimal::new(n, 1),
    });
    let step = (action, maybe(name()), maybe(certainty), any::<bool>()).prop_map(
        |(action, when, certainty, numbered)| {
            let certainty =
                certainty.filter(|_| when.is_some() && matches!(action, Action::Do { .. }));
            Step {
                numbered: numbered || when.is_none(),
                action,
                when,
                certainty,
            }
        },
    );
    step.boxed()
}

fn case(value: &BoxedStrategy<Value>) -> BoxedStrategy<Case> {
    let chain = prop::sample::subsequence(["a", "나", "c", "d"].map(named).to_vec(), 2..=4);
    let kind = prop_oneof![
        requirement().prop_map(CaseStatementKind::Requirement),
        node(value).prop_map(|node| CaseStatementKind::Node(Box::new(node))),
        (name(), name(), weight()).prop_map(|(attacker, target, force)| {
            CaseStatementKind::Attack {
                attacker,
                target,
                force,
            }
        }),
        chain.prop_map(CaseStatementKind::Supersede),
        step().prop_map(|step| CaseStatementKind::Step(Box::new(step))),
    ];
    let statements = vec(
        kind.prop_map(|kind| CaseStatement { kind, span: SPAN }),
        0..6,
    );
    (name(), statements)
        .prop_map(|(name, statements)| Case {
            name,
            statements,
            span: SPAN,
        })
        .boxed()
}

pub fn document() -> BoxedStrategy<Document> {
    let value = value();
    let order = || {
        prop_oneof![
            name().prop_map(EndpointOp::Run),
            name().prop_map(EndpointOp::Check)
        ]
    };
    let see = (name(), name()).prop_map(|(alias, package)| See { alias, package });
    let endpoint = (
        name(),
        vec(
            prop_oneof![order(), requirement().prop_map(EndpointOp::Require)],
            0..3,
        ),
    )
        .prop_map(|(name, orders)| Endpoint {
            name,
            orders,
            span: SPAN,
        });
    let interval = (1..100_u64, select(vec![1, 1000, 60_000, 86_400_000]));
    let schedule = prop_oneof![
        name().prop_map(|event| (Schedule::Event(event.text), None)),
        (
            interval
                .prop_map(|(count, unit)| Schedule::Interval(Duration::from_millis(count * unit))),
            maybe(name())
        ),
        (
            (0..24_u8, 0..60_u8).prop_map(|(hour, minute)| Schedule::Daily { hour, minute }),
            maybe(name())
        ),
    ];
    let trigger = (schedule, vec(order(), 0..3)).prop_map(|((schedule, until), orders)| Trigger {
        schedule,
        until,
        orders,
        span: SPAN,
    });
    let declared = (
        name(),
        vec(see, 0..2),
        vec(definition(&value), 0..4),
        vec(rule(&value), 0..4),
    );
    let document = (
        declared,
        vec(case(&value), 1..3),
        vec(endpoint, 0..2),
        vec(trigger, 0..2),
    )
        .prop_map(
            |((subject, sees, definitions, rules), cases, endpoints, triggers)| Document {
                subject: Some(subject),
                // Only in a turn or a gate is `today` a value wherever it stands.
                sees: [
                    sees,
                    vec![See {
                        alias: named("ratchet"),
                        package: named("reins/ratchet"),
                    }],
                ]
                .concat(),
                definitions,
                rules,
                cases,
                endpoints,
                triggers,
                ..Document::default()
            },
        );
    document.boxed()
}
