//! Compiles HLSL by loading Microsoft's `d3dcompiler_47.dll`, which is part of Windows.
//!
//! `fxc.exe` is a thin program over that DLL, so both give the same bytecode. This crate builds on
//! any system, but only Windows can load the DLL.

mod blob;
mod flag;
mod includes;

pub use flag::Flag;
pub use includes::Include;

use blob::Blob;
use includes::Includes;
use libloading::Library;
use std::{
    ffi::{CString, NulError, c_char},
    fs::File,
    io::{self, Read},
    path::Path,
    ptr,
};

/// What to compile, and how.
#[derive(Clone, Debug)]
pub struct Options {
    /// Such as `ps_5_0`.
    pub profile: String,
    /// The name of the entry point.
    pub entry: String,
    /// What steers code generation.
    pub flags: Vec<Flag>,
    /// Macros, each as `NAME=VALUE`.
    pub definitions: Vec<String>,
}

/// What the compiler gave.
#[derive(Debug)]
pub struct Compiled {
    /// The container, unless the source was refused.
    pub code: Option<Vec<u8>>,
    /// Errors and warnings.
    pub messages: Vec<u8>,
}

/// Why the compiler was not asked.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "each variant's message describes it")]
pub enum Error {
    #[error(transparent)]
    Read(#[from] io::Error),
    #[error("it is not a 64-bit d3dcompiler_47.dll ({0})")]
    Load(#[from] libloading::Error),
    #[error("it is Wine's stand-in, which gives other code than Microsoft's compiler")]
    StandIn,
    #[error("a name or a definition holds a zero byte")]
    ZeroByte(#[from] NulError),
}

/// A `D3D_SHADER_MACRO`: a name and a value.
type Macro = [*const c_char; 2];

type Compile = unsafe extern "system" fn(
    text: *const u8,
    length: usize,
    name: *const c_char,
    macros: *const Macro,
    includes: *mut Includes,
    entry: *const c_char,
    profile: *const c_char,
    flags: u32,
    effect_flags: u32,
    code: &mut Option<Blob>,
    messages: &mut Option<Blob>,
) -> i32;

type Strip =
    unsafe extern "system" fn(code: *const u8, length: usize, parts: u32, &mut Option<Blob>) -> i32;

/// A loaded compiler.
pub struct Compiler {
    compile: Compile,
    strip: Strip,
}

impl Compiler {
    /// Loads the DLL at an absolute path. It stays loaded, so loading it again costs little.
    pub fn load(path: &Path) -> Result<Self, Error> {
        if is_from_wine(path)? {
            return Err(Error::StandIn);
        }
        // SAFETY: the system's or the user's compiler is trusted, and these are the signatures that
        // d3dcompiler.h gives. The library is never unloaded, so its functions stay valid.
        unsafe {
            let library = Library::new(path)?;
            let (compile, strip) = (*library.get(b"D3DCompile")?, *library.get(b"D3DStripShader")?);
            std::mem::forget(library);
            Ok(Self { compile, strip })
        }
    }

    /// Compiles a text, which messages call `name`.
    pub fn compile(
        &self,
        name: &str,
        text: &str,
        options: &Options,
        include: &Include,
    ) -> Result<Compiled, Error> {
        let [name, entry, profile] = [name, &options.entry, &options.profile].map(CString::new);
        let (name, entry, profile) = (name?, entry?, profile?);
        let definitions = options.definitions.iter().map(|definition| {
            let (name, value) = definition.split_once('=').unwrap_or((definition, "1"));
            Ok([CString::new(name)?, CString::new(value)?])
        });
        let definitions = definitions.collect::<Result<Vec<_>, NulError>>()?;
        let macros = definitions.iter().map(|it| it.each_ref().map(|part| part.as_ptr()));
        let macros: Vec<Macro> = macros.chain([[ptr::null(); 2]]).collect();
        let mask = |bits: fn(Flag) -> u32| options.flags.iter().fold(0, |all, &it| all | bits(it));
        let mut includes = Includes::new(include);
        let (mut code, mut messages) = (None, None);
        // SAFETY: all that is pointed at outlives the call, and the macros end with a null one.
        let status = unsafe {
            (self.compile)(
                text.as_ptr(),
                text.len(),
                name.as_ptr(),
                macros.as_ptr(),
                &raw mut includes,
                entry.as_ptr(),
                profile.as_ptr(),
                mask(Flag::compile_bits),
                0,
                &mut code,
                &mut messages,
            )
        };
        let code = code.filter(|_| status >= 0);
        let code = code.and_then(|code| self.without(code, mask(Flag::strip_bits)));
        let [code, messages] = [code, messages].map(|blob| Some(blob?.bytes().to_vec()));
        Ok(Compiled { code, messages: messages.unwrap_or_default() })
    }

    fn without(&self, code: Blob, parts: u32) -> Option<Blob> {
        if parts == 0 {
            return Some(code);
        }
        let (bytes, mut stripped) = (code.bytes(), None);
        // SAFETY: the bytes outlive the call.
        let status = unsafe { (self.strip)(bytes.as_ptr(), bytes.len(), parts, &mut stripped) };
        stripped.filter(|_| status >= 0)
    }
}

/// Wine signs its own DLLs just after their DOS header.
fn is_from_wine(path: &Path) -> io::Result<bool> {
    const DOS_HEADER: usize = 64;
    let mut start = Vec::new();
    File::open(path)?.take(2 * DOS_HEADER as u64).read_to_end(&mut start)?;
    Ok(start.get(DOS_HEADER..).is_some_and(|rest| rest.starts_with(b"Wine ")))
}
