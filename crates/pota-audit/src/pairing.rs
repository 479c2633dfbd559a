//! Finds each test of the old files in the new ones, wherever it went and whatever it is called.

use std::collections::{HashMap, HashSet};

use crate::lexer::Kind;
use crate::suite::{Role, Suite, Unit};

/// How many pairs are compared by likeness, which is the only step that is not linear.
const COMPARISONS: usize = 400_000;

pub(crate) struct Case<'a> {
    pub(crate) suite: &'a Suite<'a>,
    pub(crate) unit: &'a Unit<'a>,
    pub(crate) code: String,
    words: HashSet<&'a str>,
}

pub(crate) fn cases<'a>(suites: &'a [Suite<'a>], role: Role) -> Vec<Case<'a>> {
    let of = |suite: &'a Suite<'a>| {
        suite.units.iter().filter(move |unit| unit.role == role).map(move |unit| {
            let words =
                suite.source.words(unit.body.clone()).filter(|token| token.kind != Kind::Mark);
            Case {
                suite,
                unit,
                code: suite.code(unit.body.clone()),
                words: words.map(|token| token.text).collect(),
            }
        })
    };
    suites.iter().flat_map(of).collect()
}

/// For each of `old`, its place in `new`.
pub(crate) fn pair(old: &[Case], new: &[Case]) -> Vec<Option<usize>> {
    type Key = for<'a> fn(&'a Case) -> [&'a str; 4];
    // From the surest sign to the least sure, each with the likeness that it needs besides.
    let passes: [(Key, f64); 9] = [
        (|case| [case.suite.path, case.unit.group, case.unit.name, &case.code], 0.0),
        (|case| ["", case.unit.group, case.unit.name, &case.code], 0.0),
        (|case| ["", "", case.unit.name, &case.code], 0.0),
        (|case| [case.suite.path, case.unit.group, case.unit.name, ""], 0.0),
        (|case| ["", "", "", &case.code], 0.0),
        (|case| [case.suite.path, "", case.unit.name, ""], 0.0),
        (|case| ["", "", case.unit.name, ""], 0.3),
        (|case| [case.suite.path, "", "", ""], 0.5),
        (|_| [""; 4], 0.6),
    ];
    let (mut partners, mut is_taken, mut budget) =
        (vec![None; old.len()], vec![false; new.len()], COMPARISONS);
    for (key, least) in passes {
        let mut groups: HashMap<_, (Vec<usize>, Vec<usize>)> = HashMap::new();
        (0..old.len())
            .filter(|&at| partners[at].is_none())
            .for_each(|at| groups.entry(key(&old[at])).or_default().0.push(at));
        (0..new.len())
            .filter(|&at| !is_taken[at])
            .for_each(|at| groups.entry(key(&new[at])).or_default().1.push(at));
        let mut groups: Vec<_> = groups.into_iter().collect();
        groups.sort_unstable_by_key(|(key, _)| *key);
        for (key, (olds, news)) in groups {
            let size = olds.len() * news.len();
            let mut pairs: Vec<_> = if key[3].is_empty()
                && size > usize::from(least == 0.0)
                && size <= budget
            {
                budget -= size;
                olds.iter()
                    .flat_map(|&a| news.iter().map(move |&b| (likeness(&old[a], &new[b]), a, b)))
                    .collect()
            } else {
                olds.iter()
                    .zip(&news)
                    .map(|(&a, &b)| {
                        (if least == 0.0 { 0.0 } else { likeness(&old[a], &new[b]) }, a, b)
                    })
                    .collect()
            };
            pairs.retain(|pair| pair.0 >= least);
            pairs.sort_by(|a, b| b.0.total_cmp(&a.0));
            for (_, a, b) in pairs {
                if partners[a].is_none() && !is_taken[b] {
                    (partners[a], is_taken[b]) = (Some(b), true);
                }
            }
        }
    }
    partners
}

fn likeness(a: &Case, b: &Case) -> f64 {
    2.0 * a.words.intersection(&b.words).count() as f64
        / (a.words.len() + b.words.len()).max(1) as f64
}
