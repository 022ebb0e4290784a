//! The macros that answer what a name is. An annotated item exports one of them under its own name,
//! and generated code imports that name over `unknown`. Each expands to one of two blocks.

macro_rules! answerers {
    ($d:tt $($alias:ident $name:ident: $($question:ident)*;)*) => {$(
        #[doc(hidden)]
        #[macro_export]
        macro_rules! $name {
            $(($question $d yes:tt $d no:tt) => { $d yes };)*
            ($d other:ident $d yes:tt $d no:tt) => { $d no };
        }
        pub use $name as $alias;
    )*};
}

answerers! { $
    unknown __ad_unknown:;
    annotated_function __ad_function: is_function;
    annotated_trait __ad_trait: is_trait;
    float_trait __ad_float_trait: is_trait is_float;
}

pub use ad_macros::resume;
