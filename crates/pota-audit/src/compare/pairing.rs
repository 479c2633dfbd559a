//! Finds each test of the old files in the new ones, even if it was moved or renamed.

use std::collections::BTreeMap;

use super::case::Case;

/// How many pairs may be compared by similarity, which is the only step that is not linear.
const MAX_COMPARISONS: usize = 400_000;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Field {
    Path,
    Group,
    Name,
    Code,
}

use Field::{Code, Group, Name, Path};

/// Each pass has the fields that must be equal, and the similarity that a pair needs besides. The
/// surest evidence comes first.
const PASSES: [(&[Field], f64); 9] = [
    (&[Path, Group, Name, Code], 0.0),
    (&[Group, Name, Code], 0.0),
    (&[Name, Code], 0.0),
    (&[Path, Group, Name], 0.0),
    (&[Code], 0.0),
    (&[Path, Name], 0.0),
    (&[Name], 0.3),
    (&[Path], 0.5),
    (&[], 0.6),
];

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Key<'a> {
    path: &'a str,
    group: &'a str,
    name: &'a str,
    code: &'a str,
}

impl<'a> Key<'a> {
    /// The fields that are not among `fields` are left empty.
    fn of(case: &'a Case, fields: &[Field]) -> Self {
        let pick = |field, text| if fields.contains(&field) { text } else { "" };
        Self {
            path: pick(Path, case.suite.path),
            group: pick(Group, case.unit.group),
            name: pick(Name, case.unit.name),
            code: pick(Code, &case.code),
        }
    }
}

/// The indices of the unpaired tests that have the same key.
#[derive(Default)]
struct Bucket {
    old: Vec<usize>,
    new: Vec<usize>,
}

/// Returns, for each test of `old`, its index in `new`.
pub(super) fn pair(old: &[Case], new: &[Case]) -> Vec<Option<usize>> {
    let mut successors = vec![None; old.len()];
    let mut is_taken = vec![false; new.len()];
    let mut budget = MAX_COMPARISONS;
    for (fields, min_similarity) in PASSES {
        let mut buckets = BTreeMap::<Key, Bucket>::new();
        for index in (0..old.len()).filter(|&index| successors[index].is_none()) {
            buckets.entry(Key::of(&old[index], fields)).or_default().old.push(index);
        }
        for index in (0..new.len()).filter(|&index| !is_taken[index]) {
            buckets.entry(Key::of(&new[index], fields)).or_default().new.push(index);
        }
        let needs_similarity = min_similarity > 0.0;
        for (key, bucket) in buckets {
            let comparisons = bucket.old.len() * bucket.new.len();
            let is_ambiguous = key.code.is_empty() && (comparisons > 1 || needs_similarity);
            let mut candidates = Vec::new();
            if is_ambiguous && comparisons <= budget {
                budget -= comparisons;
                for &from in &bucket.old {
                    for &to in &bucket.new {
                        candidates.push((old[from].similarity(&new[to]), from, to));
                    }
                }
            } else {
                // Otherwise the tests are paired in the order that they are written.
                for (&from, &to) in bucket.old.iter().zip(&bucket.new) {
                    let similarity =
                        if needs_similarity { old[from].similarity(&new[to]) } else { 0.0 };
                    candidates.push((similarity, from, to));
                }
            }
            candidates.retain(|&(similarity, ..)| similarity >= min_similarity);
            candidates.sort_by(|(first, ..), (second, ..)| second.total_cmp(first));
            for (_, from, to) in candidates {
                if successors[from].is_none() && !is_taken[to] {
                    successors[from] = Some(to);
                    is_taken[to] = true;
                }
            }
        }
    }
    successors
}
