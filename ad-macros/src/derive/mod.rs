//! `#[derive(Tangent)]`.

pub fn expand(_: proc_macro2::TokenStream) -> proc_macro2::TokenStream {
    proc_macro2::TokenStream::new()
}
