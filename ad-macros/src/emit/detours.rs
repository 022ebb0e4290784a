//! Finding a method's derivative from its receiver's type: by method lookup, or else by one of the
//! runtime's detours.

use crate::libraries::{ITERTOOLS, extends_floats, small_method};
use crate::names::{self, code, how_name};
use crate::tree::Method;
use crate::vocabulary::{
    CASTS, ITERATOR_METHODS, POINTER_METHODS, SLICE_METHODS, UNIVERSAL_METHODS, among,
    float_method_arguments, operator_method,
};
use proc_macro2::{Span, TokenStream};
use quote::{format_ident, quote};
use syn::ext::IdentExt;
use syn::{Ident, Type};

/// What is known of a call besides its name.
#[derive(Default)]
pub struct Clues {
    /// Whether the receiver's type may be the user's.
    pub may_be_own: bool,
    /// Whether the method may be that of a wrapper's field.
    pub may_be_wrapped: bool,
    /// Whether it may be a method of the user's trait for slices.
    pub may_extend_slices: bool,
    pub arguments: usize,
    /// What `radix` gives for the call.
    pub radix: Option<TokenStream>,
    /// The `Late` of the argument's type, if that decides the detour.
    pub operand: Option<Ident>,
    /// The `Late` of the first argument's type, which may tell a generic trait's parameter.
    pub first: Option<Ident>,
    /// The same for the result's type, in a call without arguments.
    pub result: Option<Ident>,
    /// The targets of the `Borrow` bounds around the call.
    pub borrowed: Vec<Type>,
    /// Whether it is a method such as `iter` whose receiver a loop would rather walk.
    pub is_walked: bool,
}

pub fn is_float_method(name: &Ident) -> bool {
    float_method_arguments(&name.to_string()).is_some() || name == "sin_cos"
}

/// For a `powi` of a literal, the call that puts the exponent in the type of the derivative's receiver.
pub fn radix(method: &Method) -> Option<TokenStream> {
    let exponent = method.arguments.first().filter(|_| method.name == "powi")?;
    let exponent = i32::try_from(super::indices::literal(exponent.source)?).ok()?;
    Some(quote!(.radix::<#exponent>()))
}

/// The method's `How`, whether the type that has it is unsized, its detour, whether it is that of a
/// wrapper's field, and a probe of that type. `receiver` is a `Late`.
pub fn find_how(name: &Ident, receiver: &Ident, clues: &Clues) -> TokenStream {
    let (span, probe, key) = (name.span(), how_name(name), name.unraw().to_string());
    let peel = if among(POINTER_METHODS, &key) { quote!(peel_reference) } else { quote!(peel) };
    let owner = match is_float_method(name) {
        true => code!(span => __core.unless(__core.is_concrete_float())),
        false => code!(span => __core),
    };
    let own = how_of(&code!(span => #owner.value()), name, clues);
    let direct = how_of(&code!(span => (*#owner.value_mut())), name, clues);
    let mut how = code!(span => let __how = #own.of_reference_unless(#direct.ruled););
    let mut is_settled = code!(span => __how.ruled);
    if let Some(is_hidden) = is_hidden(name, clues) {
        how.extend(code!(span =>
            let __is_hidden = #is_hidden;
            let __how = __rt::choose(__is_hidden, __rt::default::<__rt::NoRule>(), __how);
        ));
        is_settled = code!(span => __rt::or(__how.ruled, __is_hidden));
    }
    let result = match detour(name, receiver, clues, &is_settled) {
        Some(detour) => code!(span =>
            let __detour = #detour;
            (__detour.how(__how), __core.is_unsized(), __detour, __is_beyond, __core)
        ),
        None => code!(span => (__how, __core.is_unsized(), (), __is_beyond, __core)),
    };
    let beyond = match clues.may_be_wrapped || clues.may_extend_slices {
        true => look_beyond(name, clues, &code!(span => #own.ruled)),
        false => code!(span => let __is_beyond = __rt::No;),
    };
    // With `&mut self`, the fallback is the last method that lookup tries before it derefs.
    code!(span => {
        trait __Fallback { fn #probe(&mut self) -> __rt::NoRule { __rt::never() } }
        impl<T: ?Sized> __Fallback for T {}
        let __core = #receiver.probe().#peel().#peel().#peel().#peel();
        #beyond
        #how
        #result
    })
}

/// The `How` of the method that lookup finds on `owner`.
fn how_of(owner: &TokenStream, name: &Ident, clues: &Clues) -> TokenStream {
    let (span, probe) = (name.span(), how_name(name));
    let telling = match (&clues.first, &clues.result) {
        (Some(first), _) => code!(span => #first.taken_as),
        (None, Some(result)) => code!(span => #result.yielded_as),
        (None, None) => return code!(span => #owner.#probe()),
    };
    code!(span => ({
        let __found = #owner.#probe();
        #telling(__found.takes).tie();
        __found
    }))
}

/// A flag for whether the call means another method than the one that `__how` tells of, if it may.
pub fn is_hidden(name: &Ident, clues: &Clues) -> Option<TokenStream> {
    let (span, key) = (name.span(), name.unraw().to_string());
    let by_inherent = (clues.may_be_own).then(|| {
        let hash = names::key(&key);
        code!(span => __core.method::<#hash, _>().is_hidden())
    });
    let by_trait = if among(SLICE_METHODS, &key) {
        let derefs = code!(span => __rt::and(__core.is_sequence(), __rt::not(__core.is_unsized())));
        let is_absent = is_absent(name, clues.arguments, &derefs);
        Some(code!(span => __rt::and(#derefs, __rt::not(#is_absent))))
    } else if among(UNIVERSAL_METHODS, &key) {
        Some(ambiguous_if_consumed(name, clues.arguments))
    } else {
        // With `Itertools` in scope, a call of another trait's method would be ambiguous.
        among(ITERTOOLS, &key).then(|| {
            code!(span => __rt::and(__how.iterating, {
                trait __Absent { fn dedup_with_count(&self) -> __rt::Absent { __rt::Absent } }
                impl __Absent for ::core::iter::Empty<()> {}
                __rt::probe(&::core::iter::empty::<()>().dedup_with_count()).is_absent()
            }))
        })
    };
    by_inherent.into_iter().chain(by_trait).reduce(|a, b| code!(span => __rt::or(#a, #b)))
}

/// A trait's method that takes `self` comes before one that borrows it. Lookup cannot tell of that, but
/// it can fail. The flag is `No`.
fn ambiguous_if_consumed(name: &Ident, arguments: usize) -> TokenStream {
    let (blanks, nevers) = stand_ins(arguments);
    code!(name.span() => {
        trait __RenameYourMethod: Sized { fn #name(self, #(#blanks),*) {} }
        impl<T> __RenameYourMethod for T {}
        let __is_asked = __rt::and(__rt::not(__core.is_unsized()), __core.has_tangent());
        (*__rt::choose(__is_asked, __core.value(), &())).#name(#(#nevers),*);
        __rt::No
    })
}

/// The parameters of a method that is only looked up, and the arguments of its call.
pub(super) fn stand_ins(count: usize) -> (Vec<TokenStream>, Vec<TokenStream>) {
    (vec![quote!(_: ()); count], vec![quote!(__rt::never()); count])
}

/// A flag for whether `is_asked` is set, and lookup finds no such method on `__core` before it derefs.
fn is_absent(name: &Ident, arguments: usize, is_asked: &TokenStream) -> TokenStream {
    let (blanks, nevers) = stand_ins(arguments);
    // With `&mut self`, the fallback is the last method that lookup tries before it derefs.
    code!(name.span() => {
        trait __Absent { fn #name(&mut self, #(#blanks),*) -> __rt::Absent { __rt::Absent } }
        impl<T: ?Sized> __Absent for T {}
        struct __Other;
        impl __Other { fn #name(self, #(#blanks),*) {} }
        let __asked = __rt::choose(#is_asked, __core.value_mut(), __rt::probe(&__Other).value_mut());
        __rt::probe(&(*__asked).#name(#(#nevers),*)).is_absent()
    })
}

/// Moves `__core` on to a wrapper's field or a sequence's slice, unless it has a method of this name itself.
fn look_beyond(name: &Ident, clues: &Clues, is_ruled: &TokenStream) -> TokenStream {
    let next = how_of(&code!(name.span() => __next), name, clues);
    let is_absent = is_absent(name, clues.arguments, &code!(name.span() => __may_be_beyond));
    code!(name.span() =>
        let (__is_wrapper, __is_ruled) = (__core.is_wrapper(), #is_ruled);
        let __next = __rt::choose(__is_ruled, __core.value(), __core.sliced().value());
        let __goes_on = __rt::or(__is_wrapper, #next.ruled);
        let __may_be_beyond = __rt::and(__goes_on, __rt::not(__is_ruled));
        let __is_absent = #is_absent;
        let __is_beyond = __rt::and(__is_absent, __is_wrapper);
        let __core = __core.beyond(__is_absent).peel().peel();
    )
}

/// Whether `find_how` may find a detour.
pub fn may_detour(name: &Ident, clues: &Clues) -> bool {
    detour(name, name, clues, &quote!()).is_some()
}

/// `is_settled` is set if the type has a method of this name, with or without a derivative.
fn detour(
    name: &Ident,
    receiver: &Ident,
    clues: &Clues,
    is_settled: &TokenStream,
) -> Option<TokenStream> {
    let (span, text) = (name.span(), name.to_string());
    let core = code!(span => __core.unless(#is_settled));
    if is_float_method(name) {
        let radix = &clues.radix;
        return Some(code!(span => #core.as_float() #radix));
    }
    if among(CASTS, &text) && clues.arguments == 0 {
        let is_cast = is_cast(name, is_settled);
        return Some(code!(span => __core.unless(__rt::not(#is_cast)).as_cast()));
    }
    if let ("pow", 1) | ("inv", 0) = (text.as_str(), clues.arguments) {
        let unit = (clues.arguments == 1).then(|| quote!(()));
        let is_unimported = code!(span => __rt::probe(&__rt::Specimen.#name(#unit)).is_absent());
        return Some(code!(span => #core.unless(#is_unimported).as_power()));
    }
    if extends_floats(&text, clues.arguments) {
        // With `FloatExt` in scope, a float's call means its method or is ambiguous. A reference's need not.
        return Some(code!(span => {
            trait __Absent { fn fract_gl(&self) -> __rt::Absent { __rt::Absent } }
            impl __Absent for f32 {}
            let __is_unimported = __rt::probe(&0f32.fract_gl()).is_absent();
            #receiver.probe().unless(__rt::or(__is_unimported, #is_settled)).as_float_of_glam()
        }));
    }
    if among("index index_mut", &text) && clues.arguments == 1 {
        let is_imported = code!(span => __rt::probe(__rt::InScope.#name(())).is_unit());
        let question = format_ident!("as_{text}");
        return Some(code!(span => #core.unless(__rt::not(#is_imported)).#question()));
    }
    if clues.is_walked {
        let role = if clues.arguments == 0 { "walked" } else { "divided" };
        let question =
            format_ident!("as_{role}{}", if text.ends_with("_mut") { "_mut" } else { "" });
        return Some(
            code!(span => __core.unless(__rt::and(#is_settled, __rt::not(__how.ruled))).#question()),
        );
    }
    if (text.as_str(), clues.arguments) == ("extend", 1) && clues.may_be_own {
        let own = code!(span => #core.with::<_>().as_extended());
        return Some(match small_detour(&text, clues, span) {
            Some(small) => code!(span => #own.or(#small)),
            None => own,
        });
    }
    if small_method(&text, clues.arguments) && clues.may_be_own {
        return small_detour(&text, clues, span);
    }
    if let Some((operator, assigns)) = operator_method(&text, clues.arguments) {
        let (operator, unit) =
            (format_ident!("{operator}"), (clues.arguments == 1).then(|| quote!(())));
        let types = match &clues.operand {
            Some(operand) => code!(span => #operand.probe().operand_of::<__rt::op::#operator>()),
            None if unit.is_some() => return None,
            None => code!(span => __rt::default::<__rt::Probe<(__rt::op::#operator, ())>>()),
        };
        let is_imported = code!(span => __rt::probe(&__rt::InScope.#name(#unit)).is_unit());
        let is_other = code!(span => __rt::and(__core.needs_import(), __rt::not(#is_imported)));
        let is_settled = code!(span => __rt::or(#is_settled, #is_other));
        return Some(match assigns {
            true => code!(span => __core.unless(#is_settled).against(#types).as_assignment()),
            false => {
                code!(span => #receiver.probe().unless(#is_settled).against(#types).as_operator())
            }
        });
    }
    clues.may_be_own.then_some(())?;
    match text.as_str() {
        "as_ref" => Some(code!(span => #core.with::<_>().as_lender())),
        "borrow" => {
            let twinned = code!(span => #core.with::<_>().as_borrower());
            Some(clues.borrowed.iter().fold(twinned, |found, target| {
                code!(span => #found.or(#core.with::<#target>().as_plain_borrower()))
            }))
        }
        "as_mut" => Some(code!(span => #core.with::<_>().as_mutable_lender())),
        "into_iter" => Some(code!(span =>
            #receiver.probe().unless(__rt::and(#is_settled, __rt::not(__how.iterating))).as_iterator())),
        _ if among(ITERATOR_METHODS, &text) => {
            Some(code!(span => __core.unless(__rt::not(__how.iterating)).as_iterator()))
        }
        _ => None,
    }
}

/// The detour to a law on flat shadows, if a method of this name may have one.
fn small_detour(name: &str, clues: &Clues, span: Span) -> Option<TokenStream> {
    small_method(name, clues.arguments).then_some(())?;
    let hash = names::key(name);
    let what = code!(span => __rt::Named<0, #hash>);
    let types = match &clues.operand {
        Some(operand) => code!(span => #operand.probe().operand_of::<#what>()),
        None if clues.arguments > 0 => return None,
        None => code!(span => __rt::default::<__rt::Probe<(#what, ())>>()),
    };
    Some(code!(span => __core.unless(__rt::not(__how.ruled)).against(#types).as_small()))
}

/// A flag for whether `__core` may be a float, and the method is that of num-traits.
fn is_cast(name: &Ident, is_settled: &TokenStream) -> TokenStream {
    let span = name.span();
    let is_unimported = code!(span => __rt::and(
        __rt::or(__core.is_concrete_float(), __core.is_complex()),
        __rt::probe(&__rt::Specimen.#name()).is_absent(),
    ));
    let may_be = code!(span =>
        __rt::and(__core.may_be_float(), __rt::not(__rt::or(#is_settled, #is_unimported))));
    if name == "as_" {
        return may_be;
    }
    // `ToPrimitive` takes `&self`, so a method that takes `self` would come first.
    code!(span => {
        let __may_be = #may_be;
        __rt::and(__may_be, {
            trait __Absent: Sized { fn #name(self) -> __rt::Absent { __rt::Absent } }
            impl<T> __Absent for T {}
            let __asked = *__rt::choose(__may_be, __core.value(), &());
            __rt::probe(&__asked.#name()).is_absent()
        })
    })
}
