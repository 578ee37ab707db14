//! Finds a resource by name, and builds it unless an equal one has been built.

use super::{Scope, scope::Depends};
use crate::{
    InputFile, Records, Result,
    document::{Node, Text, fingerprint},
};
use d3d11::{Bytes, Contents, TextureDesc};
use std::{collections::BTreeSet, sync::Arc};

/// A buffer or a texture.
#[derive(Clone)]
pub enum Data {
    Buffer(Records),
    Texture(TextureDesc, Contents),
}

/// A resource with its contents.
#[derive(Clone)]
pub struct Loaded {
    pub data: Data,
    /// The file that it comes from in the end.
    pub file: Option<InputFile>,
    pub depends: Depends,
    /// The same for resources that are built in the same way.
    key: u64,
}

impl Loaded {
    pub fn contents(&self) -> Contents {
        match &self.data {
            Data::Buffer(records) => Contents::Buffer(records.bytes.clone()),
            Data::Texture(_, contents) => contents.clone(),
        }
    }

    pub fn bytes(&self) -> Option<&Bytes> {
        match &self.data {
            Data::Buffer(Records { bytes, .. }) => Some(bytes),
            Data::Texture(_, Contents::Texture(texture)) => Some(&texture.bytes),
            Data::Texture(..) => None,
        }
    }

    pub fn records(&self, name: &Text) -> Result<&Records> {
        match &self.data {
            Data::Buffer(records) => Ok(records),
            Data::Texture(..) => {
                Err(name.error(format!("`{name}` is a texture, but a buffer is needed")))
            }
        }
    }

    pub fn texture(&self, name: &Text) -> Result<(TextureDesc, &Contents)> {
        match &self.data {
            Data::Texture(desc, contents) => Ok((*desc, contents)),
            Data::Buffer(_) => {
                Err(name.error(format!("`{name}` is a buffer, but a texture is needed")))
            }
        }
    }
}

impl Scope<'_> {
    pub fn records(&self, name: &Text) -> Result<Records> {
        self.resource(name)?.records(name).cloned()
    }

    pub fn resource(&self, name: &Text) -> Result<Arc<Loaded>> {
        if let Some(loaded) = self.resources.borrow().get(&**name) {
            return Ok(loaded.clone());
        }
        let resources = &self.plan.resources;
        let definition =
            resources.definition(name).ok_or_else(|| match resources.samplers.find(name) {
                Some(_) => name
                    .error(format!("`{name}` is a sampler, but a buffer or a texture is needed")),
                None => name.unknown("resource", resources.names()),
            })?;
        let mut loaded = self.nested(&name.origin, name, || self.load(name, definition))?;
        if let Some(bytes) = self.overrides.buffers.get(&**name) {
            let layout = loaded.records(name)?.layout.clone();
            if !bytes.len().is_multiple_of(layout.stride) {
                let (length, stride) = (bytes.len(), layout.stride);
                return Err(definition.error(format!(
                    "{length} bytes are no whole number of {stride}-byte records"
                )));
            }
            loaded = Arc::new(Loaded {
                data: Data::Buffer(Records { layout, bytes: bytes.clone() }),
                depends: Depends { on_frame: false, on_overrides: true },
                ..Loaded::clone(&loaded)
            });
        }
        self.resources.borrow_mut().insert(name.to_string(), loaded.clone());
        Ok(loaded)
    }

    fn load(&self, name: &Text, definition: &Node) -> Result<Arc<Loaded>> {
        let resources = &self.plan.resources;
        let (buffer, texture) = (resources.buffers.find(name), resources.textures.find(name));
        let from =
            buffer.and_then(|it| it.from.as_ref()).or(texture.and_then(|it| it.from.as_ref()));
        let parent = from.map(|from| self.resource(from)).transpose()?;
        let constants = resources.constants.find(name);

        let mut mentioned = BTreeSet::new();
        // Only formulas can mention a value; in constants, any key may hold one.
        let is_name =
            |key: &str| constants.is_none() && ["file", "csv", "from", "pattern"].contains(&key);
        let formulas = definition.entries().iter().filter(|(key, _)| !is_name(key));
        formulas.for_each(|(_, node)| node.mentions(&mut |name| _ = mentioned.insert(name)));
        let mut depends = parent.as_ref().map(|parent| parent.depends).unwrap_or_default();
        let kind = (buffer.is_some(), texture.is_some());
        let mut key = fingerprint((definition, kind, parent.as_ref().map(|parent| parent.key)));
        for name in mentioned {
            if let Some((value, more)) = self.look_up(name)? {
                (key, depends) = (fingerprint((key, name, value, more.on_frame)), depends | more);
            }
        }
        if let Some(loaded) = self.store.resources.find(&key).filter(|_| !depends.on_overrides) {
            return Ok(loaded);
        }

        let (data, file) = match (buffer, texture, constants) {
            (Some(buffer), ..) => {
                self.buffer(buffer).map(|(records, file)| (Data::Buffer(records), file))?
            }
            (_, Some(texture), _) => self.texture(texture)?,
            (.., members) => {
                (Data::Buffer(self.constants(definition, members.map_or(&[], |it| it))?), None)
            }
        };
        let file = file.or_else(|| parent?.file.clone());
        let loaded = Arc::new(Loaded { data, file, depends, key });
        if !depends.on_overrides {
            self.store.keep(key, &loaded);
        }
        Ok(loaded)
    }
}
