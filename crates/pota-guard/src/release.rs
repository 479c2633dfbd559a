//! Finds commands that publish, release or deploy.

use crate::arguments::operands;
use crate::rule::Rule::{self, Deploy, DestructiveSql, Publish, RemoteHistory};
use crate::rule::RuleMatch;
use crate::step::Step;

/// Each row has programs, patterns for their arguments, the rule, and the dry run if there is one.
///
/// A pattern is either the first operands or an option that may stand anywhere. `""` matches a
/// command without operands, and `"*"` matches any command.
#[rustfmt::skip]
const ACTIONS: &[(&[&str], &[&str], Rule, &str)] = &[
    (&["npm", "pnpm", "yarn", "bun"], &["publish", "unpublish", "deprecate", "npm publish"], Publish, "npm publish --dry-run"),
    (&["cargo"], &["publish", "yank", "--execute"], Publish, "cargo publish --dry-run"),
    (&["twine"], &["upload"], Publish, "twine check dist/*"),
    (&["poetry", "uv", "deno", "jsr", "dart", "flutter"], &["publish", "pub publish"], Publish, "--dry-run"),
    (&["hatch", "flit", "pdm", "maturin", "vsce", "lerna", "changeset", "wasm-pack"], &["publish", "upload"], Publish, ""),
    (&["gem", "nuget", "dotnet", "pod", "mix"], &["push", "yank", "nuget push", "trunk push", "hex.publish"], Publish, ""),
    (&["docker", "podman"], &["push", "image push", "compose push", "manifest push", "--push"], Publish, ""),
    (&["gh", "glab"], &["release create", "release upload", "release edit", "release delete"], Publish, ""),
    (&["gh", "glab"], &["repo delete"], RemoteHistory, ""),
    (&["goreleaser"], &["", "release"], Publish, "goreleaser release --snapshot"),
    (&["semantic-release", "release-it"], &["", "major", "minor", "patch", "publish"], Publish, "--dry-run"),
    (&["terraform", "tofu", "terragrunt"], &["apply", "destroy", "state rm", "state push", "run-all apply", "run-all destroy"], Deploy, "terraform plan"),
    (&["pulumi"], &["up", "destroy"], Deploy, "pulumi preview"),
    (&["kubectl", "oc"], &["apply", "delete", "replace", "create", "patch", "scale", "drain", "set", "rollout restart", "rollout undo"], Deploy, "--dry-run=server"),
    (&["helm"], &["install", "upgrade", "uninstall", "delete", "rollback", "push"], Deploy, "--dry-run"),
    (&["helmfile"], &["apply", "sync", "destroy"], Deploy, "helmfile diff"),
    (&["cdk", "sam", "serverless", "sls", "sst"], &["deploy", "destroy", "delete", "remove"], Deploy, ""),
    (&["fly", "flyctl", "firebase", "wrangler", "kamal", "eb", "supabase", "railway"], &["deploy", "publish", "up", "pages deploy", "functions deploy", "apps destroy", "db push"], Deploy, ""),
    (&["vercel", "netlify"], &["--prod", "promote"], Deploy, ""),
    (&["aws"], &["cloudformation deploy", "cloudformation delete-stack", "s3 rb", "s3 rm", "ec2 terminate-instances", "rds delete-db-instance", "lambda update-function-code", "ecs update-service"], Deploy, ""),
    (&["gcloud"], &["app deploy", "run deploy", "functions deploy", "projects delete"], Deploy, ""),
    (&["az"], &["group delete", "webapp up", "webapp deploy", "deployment group create"], Deploy, ""),
    (&["ansible-playbook"], &["*"], Deploy, "--check"),
    (&["prisma"], &["migrate reset", "--force-reset", "--accept-data-loss"], DestructiveSql, ""),
    (&["rails", "rake"], &["db:drop", "db:reset"], DestructiveSql, ""),
];

const OPTIONS_WITH_VALUE: [&str; 19] = [
    "-n",
    "--namespace",
    "--context",
    "--kube-context",
    "--kubeconfig",
    "-f",
    "-C",
    "--prefix",
    "--cwd",
    "--dir",
    "--filter",
    "-F",
    "--workspace",
    "--registry",
    "-R",
    "--repo",
    "--profile",
    "--region",
    "--project",
];
const DRY_RUN_OPTIONS: [&str; 9] = [
    "--dry-run",
    "--dryrun",
    "--dry",
    "--help",
    "-h",
    "--snapshot",
    "--check",
    "--syntax-check",
    "--preview-only",
];

pub(crate) fn matching_rule(step: &Step) -> Option<RuleMatch> {
    // `npx` may be given a version, as in `vercel@latest`.
    let mut program = step.program().split('@').next()?;
    let mut arguments = step.arguments();
    if program.starts_with("python") && arguments.len() > 1 && arguments[0] == "-m" {
        program = arguments[1];
        arguments.drain(..2);
    }
    let is_dry_run = |word: &&str| {
        word.split('=').next().is_some_and(|name| DRY_RUN_OPTIONS.contains(&name))
            && !word.ends_with("=none")
            && !word.ends_with("=false")
    };
    if arguments.iter().any(is_dry_run) || arguments == ["--version"] {
        return None;
    }
    let mut operands = operands(&arguments, &OPTIONS_WITH_VALUE);
    operands.retain(|word| !word.starts_with('+') && !word.contains('='));
    let matches_pattern = |pattern: &&str| match *pattern {
        "" => operands.is_empty(),
        "*" => true,
        _ if pattern.starts_with('-') => arguments.contains(pattern),
        _ => operands.starts_with(&pattern.split(' ').collect::<Vec<_>>()),
    };
    for &(programs, patterns, rule, dry_run) in ACTIONS {
        if programs.contains(&program) && patterns.iter().any(matches_pattern) {
            return Some(if dry_run.is_empty() { rule.into() } else { rule.with_dry_run(dry_run) });
        }
    }
    rule_for_script(program, &operands, &arguments).map(RuleMatch::from)
}

/// Judges a name such as `deploy:prod`, which counts only if its first word is among `verbs`.
fn rule_for_name(name: &str, verbs: &[&str]) -> Option<Rule> {
    const HARMLESS: [&str; 10] =
        ["dry", "check", "test", "notes", "plan", "preview", "local", "build", "lint", "prepare"];
    let words: Vec<_> = name.split([':', '-', '_', '.']).collect();
    if !verbs.contains(&words[0]) || words.iter().any(|word| HARMLESS.contains(word)) {
        return None;
    }
    Some(if words[0] == "deploy" { Deploy } else { Publish })
}

/// The guard does not read scripts and build targets, so it judges them by their names.
fn rule_for_script(program: &str, operands: &[&str], arguments: &[&str]) -> Option<Rule> {
    match (program, operands) {
        ("npm" | "pnpm" | "yarn" | "bun" | "composer", ["run" | "run-script", name, ..])
        | ("yarn" | "pnpm", [name, ..]) => rule_for_name(name, &["deploy", "publish", "release"]),
        // For these tools, `release` is just as often a kind of build.
        ("make" | "just" | "task" | "mvn" | "mvnw", _) if !arguments.contains(&"-n") => {
            operands.iter().find_map(|&name| match name {
                "release:perform" => Some(Publish),
                _ => rule_for_name(name, &["deploy", "publish"]),
            })
        }
        ("gradle" | "gradlew", _) => operands
            .iter()
            .filter_map(|task| task.rsplit(':').next())
            .any(|task| task.starts_with("publish") && !task.ends_with("Local"))
            .then_some(Publish),
        _ => rule_for_name(program, &["deploy", "publish"]),
    }
}
