//! Calls through `dyn Trait`. A method in a vtable cannot be generic, so it takes the mode as an enum.

use crate::mode::{Forward, Mode, Reverse};
use crate::order::*;
use crate::pullback::{Call, Erased, Outcome};
use crate::shadow::Shadow;

/// A call, and room for what its derivative returns beside the value.
pub struct Exchange<'t, M: Mode, const N: usize> {
    pub call: Call<'t, M, N>,
    reply: Option<(Shadow<'t, M>, Erased<'t, M, N>)>,
}

impl<'t, M: Mode, const N: usize> Exchange<'t, M, N> {
    #[inline]
    pub fn new(call: Call<'t, M, N>) -> Self {
        Exchange { call, reply: None }
    }

    #[inline]
    pub fn reply<R>(
        &mut self,
        (value, shadow, pullback): Outcome<'t, M, R, Erased<'t, M, N>>,
    ) -> R {
        self.reply = Some((shadow, pullback));
        value
    }

    #[inline]
    pub fn outcome<R>(self, value: R) -> Outcome<'t, M, R, Erased<'t, M, N>> {
        let (shadow, pullback) = self.reply.expect("the callee has replied");
        (value, shadow, pullback)
    }
}

pub trait Dispatch: Sized {
    fn any<'e, 't, const N: usize>(exchange: &'e mut Exchange<'t, Self, N>) -> AnyMode<'e, 't, N>
    where
        Self: Mode;
}

/// An order whose modes `AnyMode` lists.
pub trait Listed: Sized {
    fn forward<'e, 't, const N: usize>(
        exchange: &'e mut Exchange<'t, Forward<Self>, N>,
    ) -> AnyMode<'e, 't, N>
    where
        Self: Order;

    fn reverse<'e, 't, const N: usize>(
        exchange: &'e mut Exchange<'t, Reverse<Self>, N>,
    ) -> AnyMode<'e, 't, N>
    where
        Self: Order;
}

impl<O: Order> Dispatch for Forward<O> {
    #[inline]
    fn any<'e, 't, const N: usize>(exchange: &'e mut Exchange<'t, Self, N>) -> AnyMode<'e, 't, N> {
        O::forward(exchange)
    }
}

impl<O: Order> Dispatch for Reverse<O> {
    #[inline]
    fn any<'e, 't, const N: usize>(exchange: &'e mut Exchange<'t, Self, N>) -> AnyMode<'e, 't, N> {
        O::reverse(exchange)
    }
}

impl<'t, M: Mode, const N: usize> Exchange<'t, M, N> {
    #[inline]
    pub fn any(&mut self) -> AnyMode<'_, 't, N> {
        M::any(self)
    }
}

macro_rules! modes {
    ($($order:ident: $($forward:ident)?, $($reverse:ident)?;)*) => {
        pub enum AnyMode<'e, 't, const N: usize> {
            $($($forward(&'e mut Exchange<'t, Forward<$order>, N>),)?)*
            $($($reverse(&'e mut Exchange<'t, Reverse<$order>, N>),)?)*
        }

        $(impl Listed for $order {
            modes!(@method forward Forward $($forward)?);
            modes!(@method reverse Reverse $($reverse)?);
        })*
    };
    (@method $name:ident $mode:ident $variant:ident) => {
        #[inline]
        fn $name<'e, 't, const N: usize>(exchange: &'e mut Exchange<'t, $mode<Self>, N>)
            -> AnyMode<'e, 't, N> {
            AnyMode::$variant(exchange)
        }
    };
    (@method $name:ident $mode:ident) => {
        fn $name<'e, 't, const N: usize>(_: &'e mut Exchange<'t, $mode<Self>, N>) -> AnyMode<'e,
            't, N> {
            panic!("derivatives through `dyn Trait` go up to order 4")
        }
    };
}

// `ad-macros` writes one match arm for each variant.
modes! {
    Base: Forward0, Reverse1;
    First: Forward1, Reverse2;
    Second: Forward2, Reverse3;
    Third: Forward3, Reverse4;
    Fourth: Forward4, ;
    WideFirst: WideForward1, WideReverse2;
    WideSecond: WideForward2, WideReverse3;
    WideThird: WideForward3, WideReverse4;
    WideFourth: WideForward4, ;
}
