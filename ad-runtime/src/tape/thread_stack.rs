//! Asks the system where the thread's stack ends.
#![allow(unsafe_code)]

/// The lowest address of the stack, if the system tells it.
#[cfg(target_os = "linux")]
pub fn end_of_stack() -> Option<usize> {
    let mut attributes = std::mem::MaybeUninit::uninit();
    let (mut end, mut len) = (std::ptr::null_mut(), 0);
    // SAFETY: the attributes are read and destroyed only after the first call has initialised them.
    unsafe {
        if libc::pthread_getattr_np(libc::pthread_self(), attributes.as_mut_ptr()) != 0 {
            return None;
        }
        let status = libc::pthread_attr_getstack(attributes.as_ptr(), &mut end, &mut len);
        libc::pthread_attr_destroy(attributes.as_mut_ptr());
        (status == 0).then(|| end.addr())
    }
}

#[cfg(not(target_os = "linux"))]
pub fn end_of_stack() -> Option<usize> {
    None
}
