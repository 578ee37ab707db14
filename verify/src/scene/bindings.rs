//! The buffers, textures and samplers in a shader's slots.

use super::output;
use casefile::{Output, Setup};
use d3d11::{
    Binding, BufferView, Bytes, Contents, Format, Register, RegisterClass, Resource, ResourceId,
    Sampler, Texel, Texture, TextureDesc, TextureView,
};
use std::collections::BTreeMap;

/// Slots that each see the whole of a resource of their own.
#[derive(Default)]
pub struct Bindings {
    pub resources: Vec<Resource>,
    pub slots: BTreeMap<Register, Binding>,
}

impl Bindings {
    /// `counter` is what the buffer's hidden counter starts at, if it has one.
    pub fn add_buffer(
        &mut self,
        (register, name): (Register, &str),
        bytes: Bytes,
        format: Option<Format>,
        counter: Option<u32>,
    ) {
        let len = bytes.len();
        let view = BufferView::whole(self.add(name, Contents::Buffer(bytes)), len);
        let counter = counter.map(|start| {
            self.add(&format!("{name}_counter"), Contents::Buffer(vec![start].into()))
        });
        self.slots.insert(register, Binding::Buffer(BufferView { format, counter, ..view }));
    }

    /// `texels` has four words for each sample, in the order in which the texture stores them.
    pub fn add_texture(
        &mut self,
        (register, name): (Register, &str),
        desc: TextureDesc,
        texels: Bytes,
    ) {
        let texture = match desc.format.block_bytes() {
            size if size == size_of::<Texel>() => Texture { desc, bytes: texels },
            size => Texture::encode(desc, |part| {
                texels.words().as_chunks().0[part.bytes.start / size..part.bytes.end / size]
                    .to_vec()
            }),
        };
        let view = TextureView::whole(self.add(name, Contents::Texture(texture)), &desc);
        self.slots.insert(register, Binding::Texture(view));
    }

    pub fn add_sampler(&mut self, register: Register, sampler: Sampler) {
        self.slots.insert(register, Binding::Sampler(sampler));
    }

    fn add(&mut self, name: &str, contents: Contents) -> ResourceId {
        self.resources.push(Resource { name: name.into(), contents });
        ResourceId(self.resources.len() - 1)
    }

    /// A setup with no pass yet, whose outputs are the resources that may be written, and the slots.
    pub fn into_setup(self) -> (Setup, BTreeMap<Register, Binding>) {
        let written = self.slots.iter().filter(|it| it.0.class == RegisterClass::Unordered);
        let outputs = written.filter_map(|(_, binding)| {
            let mut ids = binding.resources();
            let (id, counter) = (ids.next()?, ids.next());
            let ordered = counter.is_none();
            Some(Output { counter, ordered, ..output(&self.resources[id.0].name, id) })
        });
        let mut setup = Setup { outputs: outputs.collect(), ..Setup::default() };
        setup.outputs.sort_by_key(|it| it.resource);
        setup.scene.resources = self.resources;
        (setup, self.slots)
    }
}
