//! Cases that are laid over the draw of a [`Folder`].

pub use crate::properties::Folder;
use d3d11::{Binding, Draw, Pass};
use dxparity_casefile::{Case, Overrides, Records, Result, Setup, Side};

impl Folder {
    /// A case whose own text starts on line 3.
    pub fn try_case(&self, text: &str) -> Result<Case> {
        self.write("case.toml", format!("version = 1\nextends = 'base.toml'\n{text}"));
        Case::load(&self.path("case.toml"))
    }

    #[track_caller]
    pub fn case(&self, text: &str) -> Case {
        ok(self.try_case(text))
    }

    #[track_caller]
    pub fn setup(&self, text: &str) -> Setup {
        ok(self.case(text).resolve(0, Side::Original))
    }

    /// The buffer `b` of a case.
    pub fn records(&self, text: &str) -> Result<Records> {
        self.try_case(text)?.records(0, Side::Original, "b", &Overrides::default())
    }
}

#[track_caller]
pub fn ok<T>(result: Result<T>) -> T {
    match result {
        Ok(value) => value,
        Err(error) => panic!("{error}"),
    }
}

#[track_caller]
pub fn refuses<T>(result: Result<T>, words: &str) {
    let Err(error) = result else { panic!("accepted, instead of: {words}") };
    assert!(error.to_string().contains(words), "no {words:?} in: {error}");
}

/// The numbers of every field of every record.
pub fn numbers(records: &Records) -> Vec<f64> {
    let components = || records.layout.fields.iter().flat_map(|field| &field.components);
    records.iter().flat_map(|record| components().map(|part| part.read(record))).collect()
}

pub fn draw(setup: &Setup, pass: usize) -> &Draw {
    let Pass::Draw { draw, .. } = &setup.scene.passes[pass] else {
        panic!("pass {pass} is no draw")
    };
    draw
}

/// Each register of the last stage of a pass, and the resource in it.
pub fn slots(setup: &Setup, pass: usize) -> Vec<String> {
    let name = |binding: &Binding| match binding {
        Binding::Buffer(view) => setup.scene.resources[view.resource.0].name.as_str(),
        Binding::Texture(view) => &setup.scene.resources[view.resource.0].name,
        Binding::Sampler(_) => "sampler",
    };
    let bindings = &setup.scene.passes[pass].stages().last().unwrap().bindings;
    bindings.iter().map(|(register, binding)| format!("{register}={}", name(binding))).collect()
}
