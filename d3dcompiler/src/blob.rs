//! `ID3DBlob`: bytes that the compiler hands over.

use std::{ffi::c_void, ptr::NonNull, slice};

/// One reference to a blob. Only the DLL makes these, by writing to an `Option<Blob>`.
#[repr(transparent)]
pub struct Blob(NonNull<&'static Methods>);

#[repr(C)]
struct Methods {
    query_interface: *const c_void,
    add_ref: *const c_void,
    release: unsafe extern "system" fn(NonNull<&'static Methods>) -> u32,
    pointer: unsafe extern "system" fn(NonNull<&'static Methods>) -> *const u8,
    length: unsafe extern "system" fn(NonNull<&'static Methods>) -> usize,
}

impl Blob {
    pub fn bytes(&self) -> &[u8] {
        // SAFETY: a COM object starts with its methods, and a blob keeps its bytes until it is released.
        unsafe {
            let methods = self.0.as_ref();
            match (methods.length)(self.0) {
                0 => &[],
                length => slice::from_raw_parts((methods.pointer)(self.0), length),
            }
        }
    }
}

impl Drop for Blob {
    fn drop(&mut self) {
        // SAFETY: this gives back the reference that the DLL handed over.
        unsafe { (self.0.as_ref().release)(self.0) };
    }
}
