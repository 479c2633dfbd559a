//! The release: an archive for this machine's kind, the npm package, and the signed feed.

mod archive;
mod notices;
mod npm;
mod trial;

use std::process::Command;

use anyhow::{Context, Result, ensure};
use camino::{Utf8Path, Utf8PathBuf};
use pota_testkit::workspace;
use pota_update::{Offer, target};

use crate::cargo;
use archive::File;

const VERSION: &str = env!("CARGO_PKG_VERSION");

#[derive(clap::Args)]
pub(crate) struct Options {
    /// Where the feed's files will be served. Without it, the build never upgrades itself
    #[arg(long, env = "POTA_FEED_URL", requires = "public_key", value_name = "URL")]
    feed_url: Option<String>,
    /// The second line of a minisign public key's file
    #[arg(long, env = "POTA_FEED_KEY", value_name = "KEY")]
    public_key: Option<String>,
    /// A minisign secret key's file, whose password is in POTA_FEED_PASSWORD
    #[arg(long, requires = "public_key", value_name = "FILE")]
    secret_key: Option<Utf8PathBuf>,
    /// Build nothing; package and sign the archives of this version that are in target/dist
    #[arg(long)]
    assemble: bool,
    /// Build without optimising, to try the packaging quickly
    #[arg(long)]
    debug: bool,
}

pub(crate) fn run(options: &Options) -> Result<()> {
    let folder = cargo::target()?.join("dist");
    let own = folder.join(format!("pota-{VERSION}-{}.tar.gz", target()));
    if !options.assemble {
        cargo::run(&[
            "test",
            "--locked",
            "--package",
            "pota-cli",
            "--all-features",
            "--test",
            "cli",
            "--",
            "method::",
            "manual::",
        ])?;
        let _ = std::fs::remove_dir_all(&folder);
        std::fs::create_dir_all(&folder)?;
        archive::write(&own, &format!("pota-{VERSION}"), &contents(&build(options)?)?)?;
    }
    let mut archives = Vec::new();
    for entry in folder.read_dir_utf8()? {
        let path = entry?.into_path();
        let kind = path.file_name().and_then(|name| {
            name.strip_prefix(&format!("pota-{VERSION}-"))?.strip_suffix(".tar.gz")
        });
        archives.extend(kind.map(|kind| (kind.to_owned(), path.clone())));
    }
    archives.sort();
    let package = folder.join(format!("pota-{VERSION}.tgz"));
    npm::write(&package, &archives)?;
    trial::run(&own, &package)?;
    match options
        .secret_key
        .as_deref()
        .map(secret_key)
        .transpose()?
        .zip(options.public_key.as_ref())
    {
        Some((secret, public)) => {
            archives.iter().try_for_each(|(kind, path)| sign(kind, path, &secret, public))?
        }
        None => println!("No feed was written, since that takes --public-key and --secret-key."),
    }
    println!("The release is in {folder}");
    Ok(())
}

fn build(options: &Options) -> Result<Utf8PathBuf> {
    let (profile, folder) = if options.debug { ("dev", "debug") } else { ("release", "release") };
    let mut build = Command::new(env!("CARGO"));
    build
        .args(["build", "--locked", "--package", "pota-cli", "--profile", profile])
        .current_dir(workspace());
    let inputs = [("POTA_FEED_URL", &options.feed_url), ("POTA_FEED_KEY", &options.public_key)];
    cargo::succeed(
        build
            .env("POTA_PACKAGED", "1")
            .envs(inputs.map(|(name, value)| (name, value.as_deref().unwrap_or_default()))),
    )?;
    Ok(cargo::target()?.join(folder))
}

fn contents(binaries: &Utf8Path) -> Result<Vec<File>> {
    let mut files = vec![File::text("THIRD-PARTY.txt", notices::text()?)];
    for name in ["pota", "pota-hook"] {
        files.push(File::program(format!("bin/{name}"), std::fs::read(binaries.join(name))?));
    }
    for name in ["README.md", "LICENSE-APACHE", "LICENSE-MIT"] {
        files.push(File::text(name, std::fs::read(workspace().join(name))?));
    }
    for folder in ["docs", "docs/schemas"] {
        let pages = workspace().join(folder).read_dir_utf8()?.flatten();
        for page in pages.filter(|page| page.path().is_file()) {
            let name = format!("{folder}/{}", page.file_name());
            files.push(File::text(name, std::fs::read(page.path())?));
        }
    }
    for (shell, name) in [
        (clap_complete::Shell::Bash, "pota.bash"),
        (clap_complete::Shell::Zsh, "_pota"),
        (clap_complete::Shell::Fish, "pota.fish"),
    ] {
        let mut script = Vec::new();
        clap_complete::generate(shell, &mut pota_cli::command(), "pota", &mut script);
        files.push(File::text(format!("completions/{name}"), script));
    }
    let mut commands = vec![pota_cli::command().disable_help_subcommand(true)];
    commands[0].build();
    while let Some(command) = commands.pop() {
        commands.extend(command.get_subcommands().cloned());
        let (page, mut roff) = (clap_mangen::Man::new(command), Vec::new());
        page.render(&mut roff)?;
        files.push(File::text(format!("man/man1/{}", page.get_filename()), roff));
    }
    files.sort_by(|a, b| a.name.cmp(&b.name));
    Ok(files)
}

fn secret_key(path: &Utf8Path) -> Result<minisign::SecretKey> {
    let key = minisign::SecretKeyBox::from_string(
        &std::fs::read_to_string(path).with_context(|| format!("cannot read {path}"))?,
    )?;
    // The library takes a key from `minisign -G -W` for a corrupt one, so there has to be a password.
    let password = std::env::var("POTA_FEED_PASSWORD").context("set POTA_FEED_PASSWORD")?;
    key.into_secret_key(Some(password)).with_context(|| format!("cannot unlock {path}"))
}

fn sign(kind: &str, archive: &Utf8Path, secret: &minisign::SecretKey, public: &str) -> Result<()> {
    let offer =
        serde_json::to_vec_pretty(&Offer::of(VERSION.parse()?, kind, &std::fs::read(archive)?))?;
    let signature =
        minisign::sign(None, secret, &*offer, Some(&format!("pota {VERSION} {kind}")), None)?
            .into_string();
    ensure!(
        Offer::verified(&offer, &signature, public).is_ok(),
        "the secret key does not belong to the public one"
    );
    let path = archive.with_file_name(Offer::file_name(kind));
    std::fs::write(format!("{path}.minisig"), signature)?;
    Ok(std::fs::write(path, offer)?)
}
