//! A folder of static files: for each target a signed offer, and the archive that it names.

use std::time::Duration;

use minisign_verify::{PublicKey, Signature};
use serde::{Deserialize, Serialize};

use crate::{Error, Version, target};

const OFFER_LIMIT: u64 = 64 << 10;
const ARCHIVE_LIMIT: u64 = 128 << 20;

#[derive(Clone, Debug)]
pub struct Feed {
    pub url: String,
    /// The second line of a minisign public key's file.
    pub key: String,
    /// For the offer. The archive gets four times as long.
    pub timeout: Duration,
}

/// The signature covers all of it, and so the version and the target too.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Offer {
    pub schema_version: u32,
    pub version: Version,
    pub target: String,
    pub archive: String,
    pub size: u64,
    pub blake3: String,
}

impl Offer {
    pub fn of(version: Version, target: &str, archive: &[u8]) -> Self {
        let (size, blake3) = (archive.len() as u64, blake3::hash(archive).to_string());
        Self {
            schema_version: 1,
            archive: format!("pota-{version}-{target}.tar.gz"),
            version,
            target: target.to_owned(),
            size,
            blake3,
        }
    }

    /// Its signature has the same name, and `.minisig` after it.
    pub fn file_name(target: &str) -> String {
        format!("pota-{target}.json")
    }

    pub fn verified(bytes: &[u8], signature: &str, key: &str) -> Result<Self, Error> {
        PublicKey::from_base64(key.trim())?.verify(bytes, &Signature::decode(signature)?, false)?;
        serde_json::from_slice(bytes).map_err(|error| Error::Offer(error.to_string()))
    }
}

impl Feed {
    pub(crate) fn offer(&self) -> Result<Offer, Error> {
        let name = Offer::file_name(&target());
        let bytes = self.fetch(&name, OFFER_LIMIT, self.timeout)?;
        let signature = self.fetch(&format!("{name}.minisig"), OFFER_LIMIT, self.timeout)?;
        match Offer::verified(&bytes, &String::from_utf8_lossy(&signature), &self.key)? {
            offer if offer.target != target() => {
                Err(Error::Offer(format!("it is for {}", offer.target)))
            }
            offer if offer.size > ARCHIVE_LIMIT => {
                Err(Error::Offer("its archive is larger than 128 MiB".to_owned()))
            }
            offer => Ok(offer),
        }
    }

    pub(crate) fn archive(&self, offer: &Offer) -> Result<Vec<u8>, Error> {
        let bytes = self.fetch(&offer.archive, offer.size + 1, self.timeout * 4)?;
        if blake3::hash(&bytes).to_string() == offer.blake3 {
            Ok(bytes)
        } else {
            Err(Error::Digest)
        }
    }

    fn fetch(&self, name: &str, limit: u64, timeout: Duration) -> Result<Vec<u8>, Error> {
        let request = ureq::get(format!("{}/{name}", self.url.trim_end_matches('/')))
            .config()
            .timeout_global(Some(timeout))
            .user_agent("pota")
            .build();
        let bytes = request
            .call()
            .and_then(|mut response| response.body_mut().with_config().limit(limit).read_to_vec());
        bytes.map_err(|error| Error::Fetch { name: name.to_owned(), cause: error.to_string() })
    }
}
