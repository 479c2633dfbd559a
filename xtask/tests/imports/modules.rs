//! Reads the modules of one crate, and finds the file that defines each item that they name.

use std::collections::{BTreeMap, BTreeSet};

use camino::{Utf8Path, Utf8PathBuf};
use proc_macro2::{Spacing, TokenStream, TokenTree};
use syn::visit::{self, Visit};
use syn::{Attribute, Item, UseTree, Visibility};

/// An index into [`ModuleTree::modules`]. The crate's root is 0.
type ModuleId = usize;
/// The segments of a path such as `crate::store::Store`.
type ItemPath = Vec<String>;

/// Glob imports may refer to each other, so following re-exports needs a limit.
const MAX_REEXPORT_DEPTH: usize = 8;

pub(crate) struct ModuleTree {
    source_dir: Utf8PathBuf,
    modules: Vec<Module>,
}

/// One use of an item from another file. Both paths are relative to the folder of the crate's root.
pub(crate) struct Import {
    pub(crate) from: Utf8PathBuf,
    pub(crate) to: Utf8PathBuf,
    pub(crate) item: String,
}

#[derive(Default)]
struct Module {
    file: Utf8PathBuf,
    parent: Option<ModuleId>,
    children: BTreeMap<String, ModuleId>,
    defined_names: BTreeSet<String>,
    /// Whether it calls a macro at its top level, which may define items that we cannot see.
    has_item_macro: bool,
    imported_names: BTreeMap<String, ItemPath>,
    glob_imports: Vec<ItemPath>,
    reexported_paths: Vec<ItemPath>,
    used_paths: Vec<ItemPath>,
}

enum Definition {
    Module(ModuleId),
    Item { module: ModuleId, name: String },
}

/// A module and a function may share a name, so a lookup says which of them it prefers.
#[derive(Clone, Copy, PartialEq)]
enum Prefer {
    Module,
    Item,
}

impl ModuleTree {
    pub(crate) fn read(crate_root: &Utf8Path) -> Self {
        let source_dir = crate_root.parent().unwrap().to_owned();
        let mut tree = Self { source_dir, modules: Vec::new() };
        tree.add_file(crate_root.file_name().unwrap().into(), "".into(), None);
        tree
    }

    pub(crate) fn imports(&self) -> Vec<Import> {
        let mut imports = Vec::new();
        for (id, module) in self.modules.iter().enumerate() {
            let used = module.used_paths.iter().map(|path| (path, false));
            let reexported = module.reexported_paths.iter().map(|path| (path, true));
            for (path, is_reexport) in used.chain(reexported) {
                let definition = self.resolve(id, path, Prefer::Item, 0);
                let Some(Definition::Item { module: owner, name }) = definition else { continue };
                let to = &self.modules[owner].file;
                if *to == module.file || (is_reexport && self.is_inside(owner, id)) {
                    continue;
                }
                imports.push(Import { from: module.file.clone(), to: to.clone(), item: name });
            }
        }
        imports
    }

    fn add_file(
        &mut self,
        file: &Utf8Path,
        children_dir: &Utf8Path,
        parent: Option<ModuleId>,
    ) -> ModuleId {
        let path = self.source_dir.join(file);
        let text = std::fs::read_to_string(&path).unwrap_or_else(|error| panic!("{path}: {error}"));
        let syntax = syn::parse_file(&text).unwrap_or_else(|error| panic!("{path}: {error}"));
        self.add_module(&syntax.items, file, children_dir, parent)
    }

    fn add_module(
        &mut self,
        items: &[Item],
        file: &Utf8Path,
        children_dir: &Utf8Path,
        parent: Option<ModuleId>,
    ) -> ModuleId {
        let id = self.modules.len();
        self.modules.push(Module { file: file.to_owned(), parent, ..Module::default() });
        for item in items {
            let (attributes, name) = attributes_and_name(item);
            if attributes.iter().any(is_cfg_test) {
                continue;
            }
            if let Item::Mod(child) = item {
                let dir = children_dir.join(child.ident.to_string());
                let child_id = match &child.content {
                    Some((_, items)) => self.add_module(items, file, &dir, Some(id)),
                    None => self.add_file(&self.module_file(&dir), &dir, Some(id)),
                };
                self.modules[id].children.insert(child.ident.to_string(), child_id);
                continue;
            }
            let module = &mut self.modules[id];
            if let Some(name) = name {
                module.defined_names.insert(name.to_string());
            } else if matches!(item, Item::Macro(_)) {
                module.has_item_macro = true;
            }
            module.visit_item(item);
        }
        id
    }

    fn module_file(&self, dir: &Utf8Path) -> Utf8PathBuf {
        let nested = dir.join("mod.rs");
        if self.source_dir.join(&nested).is_file() { nested } else { dir.with_extension("rs") }
    }

    fn is_inside(&self, module: ModuleId, ancestor: ModuleId) -> bool {
        let parent = self.modules[module].parent;
        parent.is_some_and(|parent| parent == ancestor || self.is_inside(parent, ancestor))
    }

    /// Returns `None` for what the crate does not define, such as a variable or another crate's item.
    fn resolve(
        &self,
        start: ModuleId,
        path: &[String],
        prefer: Prefer,
        depth: usize,
    ) -> Option<Definition> {
        if depth > MAX_REEXPORT_DEPTH {
            return None;
        }
        let mut current = start;
        for (index, segment) in path.iter().enumerate() {
            let prefer = if index + 1 == path.len() { prefer } else { Prefer::Module };
            current = match segment.as_str() {
                "crate" => 0,
                "self" => current,
                "super" => self.modules[current].parent?,
                name => match self.look_up(current, name, prefer, depth) {
                    Some(Definition::Module(module)) => module,
                    // Any further segments name a variant or an associated item of this one.
                    Some(item) => return Some(item),
                    None if index > 0 && self.modules[current].has_item_macro => {
                        return Some(Definition::Item { module: current, name: name.to_owned() });
                    }
                    None => return None,
                },
            };
        }
        Some(Definition::Module(current))
    }

    fn look_up(
        &self,
        id: ModuleId,
        name: &str,
        prefer: Prefer,
        depth: usize,
    ) -> Option<Definition> {
        let module = &self.modules[id];
        let child = module.children.get(name).map(|child| Definition::Module(*child));
        if prefer == Prefer::Module && child.is_some() {
            return child;
        }
        let own_item = if module.defined_names.contains(name) {
            Some(Definition::Item { module: id, name: name.to_owned() })
        } else {
            None
        };
        if prefer == Prefer::Item && own_item.is_some() {
            return own_item;
        }
        if let Some(path) = module.imported_names.get(name) {
            return self.resolve(id, path, prefer, depth + 1).or(own_item);
        }
        own_item.or(child).or_else(|| {
            module.glob_imports.iter().find_map(|glob| {
                match self.resolve(id, glob, Prefer::Module, depth + 1)? {
                    Definition::Module(source) => self.look_up(source, name, prefer, depth + 1),
                    Definition::Item { .. } => None,
                }
            })
        })
    }
}

impl Module {
    fn add_use(&mut self, tree: &UseTree, mut path: ItemPath, is_reexport: bool) {
        let (last_segment, alias) = match tree {
            UseTree::Name(name) => (&name.ident, None),
            UseTree::Rename(rename) => (&rename.ident, Some(rename.rename.to_string())),
            UseTree::Path(prefix) => {
                path.push(prefix.ident.to_string());
                return self.add_use(&prefix.tree, path, is_reexport);
            }
            UseTree::Glob(_) => return self.glob_imports.push(path),
            UseTree::Group(group) => {
                for tree in &group.items {
                    self.add_use(tree, path.clone(), is_reexport);
                }
                return;
            }
        };
        let name = match alias {
            Some(alias) => alias,
            None if last_segment == "self" => path.last().unwrap().clone(),
            None => last_segment.to_string(),
        };
        path.push(last_segment.to_string());
        self.imported_names.insert(name, path.clone());
        if is_reexport {
            self.reexported_paths.push(path);
        } else {
            self.used_paths.push(path);
        }
    }

    /// A macro's arguments need not be valid Rust, so every `a::b::c` in them is taken for a path.
    fn add_paths_in(&mut self, tokens: TokenStream) {
        let mut punctuation = String::new();
        for token in tokens {
            match token {
                TokenTree::Punct(mark) => {
                    punctuation.push(mark.as_char());
                    if mark.spacing() == Spacing::Alone && !punctuation.ends_with([':', '.']) {
                        punctuation.clear();
                    }
                    continue;
                }
                TokenTree::Ident(name) if punctuation == "::" => {
                    if let Some(path) = self.used_paths.last_mut() {
                        path.push(name.to_string());
                    }
                }
                // A name after a dot is a field or a method.
                TokenTree::Ident(_) if punctuation == "." => {}
                TokenTree::Ident(name) => self.used_paths.push(vec![name.to_string()]),
                TokenTree::Group(group) => self.add_paths_in(group.stream()),
                TokenTree::Literal(_) => {}
            }
            punctuation.clear();
        }
    }
}

impl Visit<'_> for Module {
    fn visit_item_use(&mut self, item: &syn::ItemUse) {
        self.add_use(&item.tree, Vec::new(), !matches!(item.vis, Visibility::Inherited));
    }

    fn visit_path(&mut self, path: &syn::Path) {
        let segments = path.segments.iter().map(|segment| segment.ident.to_string());
        self.used_paths.push(segments.collect());
        visit::visit_path(self, path);
    }

    fn visit_macro(&mut self, call: &syn::Macro) {
        self.visit_path(&call.path);
        self.add_paths_in(call.tokens.clone());
    }

    // The paths in `pub(in path)` and in the names of attributes are not uses of an item.
    fn visit_visibility(&mut self, _: &Visibility) {}
    fn visit_attribute(&mut self, _: &Attribute) {}
}

fn attributes_and_name(item: &Item) -> (&[Attribute], Option<&syn::Ident>) {
    match item {
        Item::Const(item) => (&item.attrs, Some(&item.ident)),
        Item::Enum(item) => (&item.attrs, Some(&item.ident)),
        Item::Fn(item) => (&item.attrs, Some(&item.sig.ident)),
        Item::Impl(item) => (&item.attrs, None),
        Item::Macro(item) => (&item.attrs, item.ident.as_ref()),
        Item::Mod(item) => (&item.attrs, Some(&item.ident)),
        Item::Static(item) => (&item.attrs, Some(&item.ident)),
        Item::Struct(item) => (&item.attrs, Some(&item.ident)),
        Item::Trait(item) => (&item.attrs, Some(&item.ident)),
        Item::Type(item) => (&item.attrs, Some(&item.ident)),
        Item::Union(item) => (&item.attrs, Some(&item.ident)),
        Item::Use(item) => (&item.attrs, None),
        _ => (&[], None),
    }
}

fn is_cfg_test(attribute: &Attribute) -> bool {
    match &attribute.meta {
        syn::Meta::List(list) => list.path.is_ident("cfg") && list.tokens.to_string() == "test",
        _ => false,
    }
}
