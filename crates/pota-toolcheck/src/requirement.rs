//! Looks a project up in the table of stacks, to find its stacks and the tools that it needs.

use crate::package::package_manager;
use crate::project::{Project, folder_of};
use crate::stacks::{PACKAGE_MANAGERS, STACKS, Stack, Tool};

/// A tool that this project needs.
#[derive(Debug)]
pub(crate) struct RequiredTool {
    pub(crate) tool: Tool,
    /// This is the path of the repository's script that is run in place of the tool.
    pub(crate) wrapper: Option<String>,
    /// The project is configured for these programs, and any of them can do the tool's job.
    pub(crate) equivalents: Vec<&'static str>,
    /// The stack was detected in this folder, so locally installed tools may be below it.
    pub(crate) folder: String,
}

impl Project<'_> {
    pub fn stacks(&self) -> Vec<Stack> {
        let detected = STACKS.iter().filter(|(_, markers, _)| self.find(markers).is_some());
        detected.map(|(stack, ..)| *stack).collect()
    }

    /// Returns each tool once, even if several stacks need it.
    pub(crate) fn required_tools(&self) -> Vec<RequiredTool> {
        let mut required: Vec<RequiredTool> = Vec::new();
        for (stack, markers, tools) in STACKS {
            // The first marker is the stack's main build file, which shows best where the package is.
            let Some(marker) = self.find(&markers[..1]).or(self.find(markers)) else { continue };
            let folder = folder_of(marker);
            let mut tools = tools.to_vec();
            if stack == Stack::JavaScript {
                let name = package_manager(self, folder);
                tools.extend(PACKAGE_MANAGERS.iter().filter(|manager| manager.name == name));
            }
            for tool in tools {
                if required.iter().all(|other| other.tool.name != tool.name)
                    && let Some(requirement) = self.requirement(tool, folder)
                {
                    required.push(requirement);
                }
            }
        }
        required
    }

    /// Returns `None` if the project uses the tool's stack but has no need of this tool.
    fn requirement(&self, tool: Tool, folder: &str) -> Option<RequiredTool> {
        let wrapper =
            tool.wrapper.and_then(|name| self.find(&[name])).map(|path| format!("./{path}"));
        if !tool.only_with.is_empty() && wrapper.is_none() && self.find(tool.only_with).is_none() {
            return None;
        }
        let mut equivalents = Vec::new();
        for (name, markers) in tool.equivalents {
            if self.is_configured(folder, markers) {
                equivalents.push(*name);
            }
        }
        Some(RequiredTool { tool, wrapper, equivalents, folder: folder.to_owned() })
    }
}
