//! Publishing, releasing and deploying, as a table.

use crate::Rule::{self, Deploy, DestructiveSql, Publish, RemoteHistory};
use crate::RuleMatch;
use crate::steps::{Step, operands};

/// Programs; their first operands, or an option anywhere; the rule; and the dry run.
#[rustfmt::skip]
const ACTS: &[(&[&str], &[&str], Rule, &str)] = &[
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

const VALUED: [&str; 19] = [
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
const REHEARSALS: [&str; 9] = [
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

pub(crate) fn concern(step: &Step) -> Option<RuleMatch> {
    let (mut program, mut arguments) = (step.program().split('@').next()?, step.arguments());
    if program.starts_with("python") && arguments.len() > 1 && arguments[0] == "-m" {
        program = arguments.drain(..2).nth(1)?;
    }
    let is_rehearsal = |word: &&str| {
        word.split('=').next().is_some_and(|name| REHEARSALS.contains(&name))
            && !word.ends_with("=none")
            && !word.ends_with("=false")
    };
    if arguments.iter().any(is_rehearsal) || arguments == ["--version"] {
        return None;
    }
    let mut operands = operands(&arguments, &VALUED);
    operands.retain(|word| !word.starts_with('+') && !word.contains('='));
    let is_act = |act: &&str| match *act {
        "" => operands.is_empty(),
        "*" => true,
        _ if act.starts_with('-') => arguments.contains(act),
        _ => operands.starts_with(&act.split(' ').collect::<Vec<_>>()),
    };
    let row = ACTS
        .iter()
        .find(|(programs, acts, ..)| programs.contains(&program) && acts.iter().any(is_act));
    row.map(|(_, _, rule, dry_run)| rule.after(dry_run))
        .or_else(|| by_name(program, &operands, &arguments).map(Rule::bare))
}

/// Scripts and build targets, which only their names tell about.
fn by_name(program: &str, operands: &[&str], arguments: &[&str]) -> Option<Rule> {
    let named = |name: &str, verbs: &[&str]| {
        let parts: Vec<_> = name.split([':', '-', '_', '.']).collect();
        let is_harmless = parts.iter().any(|part| {
            matches!(
                *part,
                "dry"
                    | "check"
                    | "test"
                    | "notes"
                    | "plan"
                    | "preview"
                    | "local"
                    | "build"
                    | "lint"
                    | "prepare"
            )
        });
        (verbs.contains(&parts[0]) && !is_harmless)
            .then(|| if parts[0] == "deploy" { Deploy } else { Publish })
    };
    match (program, operands) {
        ("npm" | "pnpm" | "yarn" | "bun" | "composer", ["run" | "run-script", name, ..])
        | ("yarn" | "pnpm", [name, ..]) => named(name, &["deploy", "publish", "release"]),
        // There, `release` is as often a kind of build.
        ("make" | "just" | "task" | "mvn" | "mvnw", _) if !arguments.contains(&"-n") => {
            operands.iter().find_map(|name| {
                named(name, &["deploy", "publish"])
                    .or((*name == "release:perform").then_some(Publish))
            })
        }
        ("gradle" | "gradlew", _) => operands
            .iter()
            .filter_map(|task| task.rsplit(':').next())
            .any(|task| task.starts_with("publish") && !task.ends_with("Local"))
            .then_some(Publish),
        _ => named(program, &["deploy", "publish"]),
    }
}
