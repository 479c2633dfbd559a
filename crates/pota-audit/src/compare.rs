//! What became of each test.
//!
//! People merge tests into tables, split them, and move assertions into helpers. In each of those
//! the values that were checked turn up in what the change adds. When a test is weakened, they do not.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::ops::Range;

use pota_text::{count, quoted};

use crate::assertion::{Assertion, Force};
use crate::lexer::Kind;
use crate::pairing::{Case, cases, pair};
use crate::suite::{Role, Suite};
use crate::{Change, Finding, Rule};

/// What the change adds to the test files.
#[derive(Default)]
struct Gains<'a> {
    words: HashSet<&'a str>,
    /// The code of each assertion.
    assertions: HashSet<String>,
    /// Functions that assert, so that a call of one counts as an assertion.
    helpers: HashSet<&'a str>,
}

pub(crate) fn findings(changes: &[Change]) -> Vec<Finding> {
    let suites = |text: fn(&Change) -> Option<&String>| -> Vec<_> {
        changes.iter().filter_map(|change| Suite::read(&change.path, text(change)?)).collect()
    };
    let (before, after) =
        (suites(|change| change.before.as_ref()), suites(|change| change.after.as_ref()));
    let (old, new) = (cases(&before, Role::Test), cases(&after, Role::Test));
    let (old_helpers, new_helpers) = (cases(&before, Role::Helper), cases(&after, Role::Helper));
    let partners = pair(&old, &new);
    let gains = Gains::of(&old, &new, &partners, &before, &after);
    let (mut findings, mut removed) = (Vec::new(), BTreeMap::<_, Vec<_>>::new());
    let remaining: HashSet<_> =
        new.iter().filter(|case| case.unit.skips.is_empty()).map(|case| &case.code).collect();
    for (case, partner) in old.iter().zip(&partners) {
        match partner.map(|at| &new[at]) {
            Some(now) => {
                findings.extend(skipped(case, now).or_else(|| weakened(case, now, &gains)))
            }
            // It checked nothing, or another does the same.
            None if remaining.contains(&case.code)
                || case.unit.skips.iter().any(|skip| skip.text == "todo") => {}
            None if gains.absorb(case.suite, case.unit.body.clone()) => {}
            None => removed.entry(case.suite.path).or_default().push(case),
        }
    }
    let deleted: HashSet<_> = changes
        .iter()
        .filter(|change| change.after.is_none())
        .map(|change| change.path.as_str())
        .collect();
    for (path, cases) in removed {
        let totals = || old.iter().filter(|case| case.suite.path == path).count();
        if deleted.contains(path) && cases.len() == totals() {
            let message = format!("the file was removed, with {}", count(cases.len(), "test"));
            findings.push(Rule::TestFileRemoved.at(
                path,
                1,
                message,
                &cases.iter().map(|case| &*case.code).collect::<String>(),
            ));
        } else {
            findings.extend(cases.iter().map(|case| {
                Rule::TestRemoved.at(
                    path,
                    case.unit.line,
                    format!("the test {} was removed", name(case)),
                    &identity(case),
                )
            }));
        }
    }
    let helpers: HashMap<_, _> = new_helpers
        .iter()
        .map(|case| ((case.suite.path, case.unit.group, case.unit.name), case))
        .collect();
    let mut overloads = HashMap::<_, usize>::new();
    old_helpers.iter().chain(&new_helpers).for_each(|case| {
        *overloads.entry((case.suite.path, case.unit.group, case.unit.name)).or_default() += 1
    });
    for case in &old_helpers {
        let key = (case.suite.path, case.unit.group, case.unit.name);
        let now = helpers.get(&key).filter(|_| overloads[&key] == 2);
        let is_set_up = case.unit.name.to_ascii_lowercase().starts_with("setup")
            || case.unit.name.starts_with("before");
        let finding = now.and_then(|now| {
            skipped(case, now).filter(|_| is_set_up).or_else(|| weakened(case, now, &gains))
        });
        findings.extend(finding.filter(|finding| finding.blocking));
    }
    findings.extend(focused(&before, &after));
    findings
}

impl<'a> Gains<'a> {
    fn of(
        old: &[Case<'a>],
        new: &[Case<'a>],
        partners: &[Option<usize>],
        before: &'a [Suite<'a>],
        after: &'a [Suite<'a>],
    ) -> Self {
        // A test that was removed is left out of the balance, since its words are what is looked for.
        let mut words = HashMap::<&str, isize>::new();
        let mut weigh = |suite: &'a Suite<'a>, span: Range<usize>, weight| {
            suite
                .source
                .words(span)
                .for_each(|token| *words.entry(token.text).or_default() += weight);
        };
        let mut assertions = HashMap::<String, isize>::new();
        for (suites, weight) in [(after, 1), (before, -1)] {
            for suite in suites {
                weigh(suite, 0..usize::MAX, weight);
                for assertion in suite
                    .units
                    .iter()
                    .flat_map(|unit| &unit.assertions)
                    .filter(|assertion| assertion.force != Force::None)
                {
                    *assertions.entry(suite.code(assertion.span.clone())).or_default() += weight;
                }
            }
        }
        for (case, partner) in old.iter().zip(partners) {
            let lost = partner.map_or_else(
                || case.unit.assertions.iter().collect(),
                |at| difference(case, &new[at]),
            );
            if partner.is_none() {
                weigh(case.suite, case.unit.whole.clone(), 1);
            }
            for assertion in lost {
                *assertions.entry(case.suite.code(assertion.span.clone())).or_default() += 1;
                if partner.is_some() {
                    weigh(case.suite, assertion.span.clone(), 1);
                }
            }
        }
        let helpers = after
            .iter()
            .flat_map(|suite| &suite.units)
            .filter(|unit| unit.role == Role::Helper && live(&unit.assertions) > 0);
        Self {
            words: words
                .into_iter()
                .filter_map(|(word, balance)| (balance > 0).then_some(word))
                .collect(),
            assertions: assertions
                .into_iter()
                .filter_map(|(code, balance)| (balance > 0).then_some(code))
                .collect(),
            helpers: helpers.map(|unit| unit.name).collect(),
        }
    }

    /// Whether the values in this code, or else its names, are among what was added.
    fn absorb(&self, suite: &Suite, span: Range<usize>) -> bool {
        let share = |kind| {
            let words: HashSet<_> = suite
                .source
                .words(span.clone())
                .filter(|token| token.kind == kind)
                .map(|token| token.text)
                .collect();
            (!words.is_empty())
                .then(|| words.intersection(&self.words).count() as f64 / words.len() as f64)
        };
        match (share(Kind::Literal), share(Kind::Name).unwrap_or(0.0)) {
            (Some(values), names) => values >= 0.8 || values >= 0.5 && names >= 0.6,
            (None, names) => names >= 0.6,
        }
    }
}

fn name(case: &Case) -> String {
    quoted(case.unit.name, 100)
}

fn identity(case: &Case) -> String {
    [case.unit.group, case.unit.name, &case.suite.code(case.unit.whole.clone())].join("\0")
}

fn live(assertions: &[Assertion]) -> usize {
    assertions.iter().filter(|assertion| assertion.force != Force::None).count()
}

/// The assertions of `these` that could fail, and that `those` does not have.
fn difference<'a>(these: &Case<'a>, those: &Case) -> Vec<&'a Assertion> {
    let mut left = HashMap::<_, usize>::new();
    if these.code == those.code {
        return Vec::new();
    }
    for assertion in those.unit.assertions.iter().filter(|assertion| assertion.force != Force::None)
    {
        *left.entry(those.suite.code(assertion.span.clone())).or_default() += 1;
    }
    let is_lost = |assertion: &&Assertion| {
        let left =
            left.get_mut(&these.suite.code(assertion.span.clone())).filter(|left| **left > 0);
        assertion.force != Force::None && left.map(|left| *left -= 1).is_none()
    };
    these.unit.assertions.iter().filter(is_lost).collect()
}

fn skipped(was: &Case, now: &Case) -> Option<Finding> {
    let (path, language) = (now.suite.path, now.suite.source.language);
    if language.collects(was.suite.path)
        && !language.collects(path)
        && language != crate::language::Language::Rust
    {
        let message = format!(
            "tests were moved here from {}, and runners do not collect a file of this name",
            quoted(was.suite.path, 200)
        );
        return Some(Rule::TestSkipped.at(path, 1, message, was.suite.path));
    }
    let is_new =
        |marker: &&crate::suite::Marker| was.unit.skips.iter().all(|old| old.text != marker.text);
    let is_more = now.unit.skips.len() > was.unit.skips.len();
    let marker =
        now.unit.skips.iter().find(is_new).or(now.unit.skips.last()).filter(|_| is_more)?;
    let lines = now.suite.source.tokens[now.unit.whole.start].line
        ..=now.suite.source.tokens[now.unit.whole.end - 1].line;
    let (what, code) = if lines.contains(&marker.line) {
        (format!("the test {}", name(now)), identity(now))
    } else {
        ("a group of tests".to_owned(), [now.unit.group, marker.text].concat())
    };
    Some(Rule::TestSkipped.at(
        path,
        marker.line,
        format!("{what} is now skipped, by {}", quoted(marker.text, 60)),
        &code,
    ))
}

fn weakened(was: &Case, now: &Case, gains: &Gains) -> Option<Finding> {
    let (lost, added) = (difference(was, now), difference(now, was));
    lost.first()?;
    let found = |rule: Rule, line, what: &str| {
        Some(rule.at(now.suite.path, line, format!("in {}, {what}", name(now)), &identity(now)))
    };
    let idle = |case: &Case| case.unit.assertions.len() - live(&case.unit.assertions);
    let fewer = live(&was.unit.assertions).saturating_sub(live(&now.unit.assertions));
    if fewer > 0 && idle(now) > idle(was) {
        let vacuous =
            now.unit.assertions.iter().find(|assertion| assertion.force == Force::None)?;
        return found(Rule::AssertionVacuous, vacuous.line, "an assertion can no longer fail");
    }
    let is_exact = |assertion: &&Assertion| assertion.force == Force::Full;
    if !added.is_empty()
        && !added.iter().any(is_exact)
        && lost.iter().any(is_exact)
        && lost.len() >= added.len()
    {
        return found(
            Rule::AssertionVacuous,
            added[0].line,
            "an exact assertion now accepts nearly any value",
        );
    }
    let calls = |case: &Case| {
        let source = &case.suite.source;
        let is_call = |&at: &usize| {
            source.at(at + 1) == "("
                && (gains.helpers.contains(source.at(at))
                    || source.at(at + 2) == "t" && source.at(at + 3) == ",")
        };
        case.unit.body.clone().filter(is_call).count()
    };
    let has_replacement = !added.is_empty() || calls(now) > calls(was);
    let is_kept = |assertion: &&Assertion| {
        gains.assertions.contains(&was.suite.code(assertion.span.clone()))
            || (has_replacement || !gains.assertions.is_empty() && was.unit.role == Role::Helper)
                && gains.absorb(was.suite, assertion.span.clone())
    };
    let gone: Vec<_> = lost.iter().copied().filter(|assertion| !is_kept(assertion)).collect();
    // What replaces an assertion may differ from it in any way, but it replaces only one.
    let stand_ins = added.len() + calls(now).saturating_sub(calls(was));
    let kept = values(now, &added);
    // One that checks more values than they did together replaces several, and so does a helper's rewriting.
    let is_merged = !added.is_empty() && was.unit.role == Role::Helper
        || kept.len() > values(was, &lost).len().max(gone.len());
    if fewer > 0 && gone.len() > stand_ins && !is_merged {
        let what = format!(
            "{} removed, as on line {} of the old file",
            if fewer == 1 {
                "an assertion was".to_owned()
            } else {
                format!("{fewer} assertions were")
            },
            gone[0].line
        );
        return found(Rule::AssertionRemoved, now.unit.line, &what);
    }
    values(was, &lost).iter().any(|value| !kept.contains(value)).then(|| {
        found(Rule::ExpectationChanged, added.first()?.line, "an expected value changed")
    })?
}

fn values<'a>(case: &Case<'a>, assertions: &[&Assertion]) -> Vec<&'a str> {
    let tokens =
        assertions.iter().flat_map(|assertion| case.suite.source.words(assertion.span.clone()));
    let values = tokens.filter(|token| {
        token.kind == Kind::Literal || matches!(token.text, "true" | "false" | "True" | "False")
    });
    values.map(|token| token.text).collect()
}

/// Even on a new test, since it switches the others off.
fn focused(before: &[Suite], after: &[Suite]) -> Vec<Finding> {
    let units = |suite: &'_ Suite| {
        suite
            .units
            .iter()
            .filter(|unit| unit.focus.is_some())
            .map(|unit| unit.name.to_owned())
            .collect::<Vec<_>>()
    };
    let known: HashSet<_> = before.iter().flat_map(units).collect();
    let mut findings = Vec::new();
    for suite in after {
        for unit in suite.units.iter().filter(|unit| !known.contains(unit.name)) {
            let message = || {
                format!("{} is focused, so the tests beside it do not run", quoted(unit.name, 100))
            };
            findings.extend(
                unit.focus.map(|marker| {
                    Rule::TestFocused.at(suite.path, marker.line, message(), unit.name)
                }),
            );
        }
    }
    findings
}
