//! Antigravity gets skills and workflows, and no hooks.

use pota_lifecycle::File;

use crate::setup::Setup;
use crate::{Advice, DoctorCheck, HostId, assets};

pub(crate) fn furnish(setup: &mut Setup) {
    let (ide, cli) = (setup.places.home(HostId::Antigravity), setup.places.antigravity_cli());
    let skills = assets::skills();
    let workflows = skills.iter().copied().chain(assets::commands()).flat_map(|asset| {
        [&ide, &cli].map(|home| (home.join(format!("workflows/{}.md", asset.name)), asset))
    });
    let pages = skills.iter().flat_map(|&skill| {
        let (folder, flat) =
            (format!("skills/{}/SKILL.md", skill.name), format!("skills/{}.md", skill.name));
        [(ide.join(folder), skill), (cli.join(flat), skill)]
    });
    for (path, asset) in pages.chain(workflows) {
        setup.blueprint.files.push(File::text(path, setup.page_with_path(&asset)));
    }
}

pub(crate) fn examine() -> DoctorCheck {
    let detail = "it gets guidance without a gate, and no real client was tested";
    DoctorCheck::warn("Antigravity gate", detail, Advice::NoGate)
}
