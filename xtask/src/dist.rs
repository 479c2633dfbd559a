//! Builds a release: an archive for this platform, the npm package and the signed update feed.

mod archive;
mod notices;
mod npm;
mod smoke_test;

use std::process::Command;

use anyhow::{Context, Result};
use camino::{Utf8Path, Utf8PathBuf};
use pota_testkit::workspace;
use pota_update::{Offer, target};

use crate::cargo;
use archive::{File, PlatformArchive};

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
    let folder = cargo::target_dir()?.join("dist");
    let native_archive = folder.join(format!("pota-{VERSION}-{}.tar.gz", target()));
    if !options.assemble {
        test_embedded_assets()?;
        if folder.exists() {
            std::fs::remove_dir_all(&folder)?;
        }
        std::fs::create_dir_all(&folder)?;
        let binaries = build(options)?;
        archive::write(&native_archive, &format!("pota-{VERSION}"), &contents(&binaries)?)?;
    }
    let archives = find_archives(&folder)?;
    let package = folder.join(format!("pota-{VERSION}.tgz"));
    npm::write(&package, VERSION, &archives)?;
    smoke_test::run(&native_archive, &package)?;
    if let (Some(key_file), Some(public_key)) = (&options.secret_key, &options.public_key) {
        let secret_key = read_secret_key(key_file)?;
        for archive in &archives {
            write_signed_offer(archive, &secret_key, public_key)?;
        }
    } else {
        println!("No feed was written, because that needs --public-key and --secret-key.");
    }
    println!("The release is in {folder}");
    Ok(())
}

/// Runs the tests of the skills and the manual, which are shipped with the programs.
fn test_embedded_assets() -> Result<()> {
    let mut arguments = vec!["test", "--locked", "--package", "pota-cli", "--all-features"];
    arguments.extend(["--test", "cli", "--", "method::", "manual::"]);
    cargo::run(&arguments)
}

/// Finds this version's archives, including those that were built on other platforms.
fn find_archives(folder: &Utf8Path) -> Result<Vec<PlatformArchive>> {
    let prefix = format!("pota-{VERSION}-");
    let mut archives = Vec::new();
    for entry in folder.read_dir_utf8()? {
        let entry = entry?;
        let Some(rest) = entry.file_name().strip_prefix(&prefix) else { continue };
        if let Some(platform) = rest.strip_suffix(".tar.gz") {
            archives.push(PlatformArchive {
                platform: platform.to_owned(),
                path: entry.path().to_owned(),
            });
        }
    }
    archives.sort_by(|a, b| a.platform.cmp(&b.platform));
    Ok(archives)
}

/// Builds the programs with the feed's address and key in them, and returns their folder.
fn build(options: &Options) -> Result<Utf8PathBuf> {
    let (profile, folder) = if options.debug { ("dev", "debug") } else { ("release", "release") };
    let mut build = Command::new(env!("CARGO"));
    build
        .args(["build", "--locked", "--package", "pota-cli", "--profile", profile])
        .env("POTA_PACKAGED", "1")
        .env("POTA_FEED_URL", options.feed_url.as_deref().unwrap_or_default())
        .env("POTA_FEED_KEY", options.public_key.as_deref().unwrap_or_default())
        .current_dir(workspace());
    cargo::run_command(&mut build)?;
    Ok(cargo::target_dir()?.join(folder))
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
        for page in workspace().join(folder).read_dir_utf8()? {
            let page = page?;
            if page.path().is_file() {
                let name = format!("{folder}/{}", page.file_name());
                files.push(File::text(name, std::fs::read(page.path())?));
            }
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
        let page = clap_mangen::Man::new(command);
        let mut roff = Vec::new();
        page.render(&mut roff)?;
        files.push(File::text(format!("man/man1/{}", page.get_filename()), roff));
    }
    files.sort_by(|a, b| a.name.cmp(&b.name));
    Ok(files)
}

fn read_secret_key(path: &Utf8Path) -> Result<minisign::SecretKey> {
    let text = std::fs::read_to_string(path).with_context(|| format!("cannot read {path}"))?;
    let key = minisign::SecretKeyBox::from_string(&text)?;
    // A password is required, because the library rejects a key without one (`minisign -G -W`) as corrupt.
    let password = std::env::var("POTA_FEED_PASSWORD").context("set POTA_FEED_PASSWORD")?;
    key.into_secret_key(Some(password)).with_context(|| format!("cannot unlock {path}"))
}

/// Writes the feed's description of `archive`, and its signature, beside the archive.
fn write_signed_offer(
    archive: &PlatformArchive,
    secret_key: &minisign::SecretKey,
    public_key: &str,
) -> Result<()> {
    let platform = &archive.platform;
    let offer = Offer::of(VERSION.parse()?, platform, &std::fs::read(&archive.path)?);
    let offer = serde_json::to_vec_pretty(&offer)?;
    let comment = format!("pota {VERSION} {platform}");
    let signature = minisign::sign(None, secret_key, &*offer, Some(&comment), None)?.into_string();
    Offer::verified(&offer, &signature, public_key)
        .context("the secret key does not match the public key")?;
    let path = archive.path.with_file_name(Offer::file_name(platform));
    std::fs::write(format!("{path}.minisig"), signature)?;
    Ok(std::fs::write(path, offer)?)
}
