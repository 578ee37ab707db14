//! `ID3DInclude`: how the compiler asks for the files that a source includes.

use std::{
    ffi::{CStr, c_char},
    path::{Path, PathBuf},
};

/// Finds an include by the name that a source gives it, and by the path of that source unless it is
/// the main one. Returns its path and its text.
pub type Include<'a> = dyn Fn(&str, Option<&Path>) -> Option<(PathBuf, String)> + 'a;

const OK: i32 = 0;
const FAILED: i32 = 0x8000_4005_u32.cast_signed();

#[repr(C)]
pub struct Includes<'a> {
    methods: &'static Methods,
    find: &'a Include<'a>,
    /// Kept until the compilation ends. The compiler names a file by the address of its text.
    opened: Vec<(PathBuf, String)>,
}

#[repr(C)]
struct Methods {
    open: unsafe extern "system" fn(
        &mut Includes,
        kind: u32,
        name: *const c_char,
        parent: *const u8,
        text: *mut *const u8,
        length: *mut u32,
    ) -> i32,
    close: extern "system" fn(&mut Includes, text: *const u8) -> i32,
}

impl<'a> Includes<'a> {
    pub fn new(find: &'a Include) -> Self {
        Self { methods: &Methods { open, close }, find, opened: Vec::new() }
    }
}

unsafe extern "system" fn open(
    includes: &mut Includes,
    _kind: u32,
    name: *const c_char,
    parent: *const u8,
    text: *mut *const u8,
    length: *mut u32,
) -> i32 {
    // SAFETY: the compiler passes a C string.
    let name = unsafe { CStr::from_ptr(name) }.to_string_lossy();
    let parent = includes.opened.iter().find(|(_, own)| own.as_ptr() == parent);
    let found = (includes.find)(&name, parent.map(|(path, _)| path.as_path()));
    let Some((path, mut own)) = found else { return FAILED };
    // An empty text would have no address of its own.
    own.push('\n');
    let Ok(own_length) = own.len().try_into() else { return FAILED };
    // SAFETY: the compiler passes places for both results. Moving a `String` does not move its text.
    unsafe {
        text.write(own.as_ptr());
        length.write(own_length);
    }
    includes.opened.push((path, own));
    OK
}

extern "system" fn close(_: &mut Includes, _text: *const u8) -> i32 {
    OK
}
