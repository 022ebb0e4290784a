//! The methods of floats. At kinks and ties they follow `docs/supported.md`.

use crate::Dual;

fn one() -> Dual {
    Dual::constant(1.0)
}

macro_rules! slopes {
    ($($name:ident: |$x:pat_param| $slope:expr;)*) => {
        impl Dual {$(
            pub fn $name(self) -> Dual {
                self.chain(self.value().$name(), &|$x| $slope)
            }
        )*}
    };
}

slopes! {
    recip: |x| -x.recip().powi(2);
    sin: |x| x.cos();
    cos: |x| -x.sin();
    exp: |x| x.exp();
    exp_m1: |x| x.exp();
    ln: |x| x.recip();
    ln_1p: |x| (one() + x).recip();
    sqrt: |x| Dual::constant(0.5) / x.sqrt();
    tanh: |x| one() - x.tanh().powi(2);
    atan: |x| (one() + x * x).recip();
    asinh: |x| (one() + x * x).sqrt().recip();
    floor: |_| Dual::default();
    abs: |x| Dual::constant(if x.value() == 0.0 { 0.0 } else { x.value().signum() });
}

impl Dual {
    pub fn powi(self, n: i32) -> Dual {
        let slope = |x: Dual| match n {
            0 => Dual::default(),
            _ => Dual::constant(n.into()) * x.powi(n - 1),
        };
        self.chain(self.value().powi(n), &slope)
    }

    pub fn powf(self, exponent: Dual) -> Dual {
        let slopes = |x: Dual, y: Dual| [y * x.powf(y - one()), x.ln() * x.powf(y)];
        self.chain_both(exponent, self.value().powf(exponent.value()), &slopes)
    }

    pub fn hypot(self, other: Dual) -> Dual {
        let slopes = |x: Dual, y: Dual| [x / x.hypot(y), y / x.hypot(y)];
        self.chain_both(other, self.value().hypot(other.value()), &slopes)
    }

    pub fn atan2(self, other: Dual) -> Dual {
        let slopes = |y: Dual, x: Dual| [x / (x * x + y * y), -y / (x * x + y * y)];
        self.chain_both(other, self.value().atan2(other.value()), &slopes)
    }

    pub fn sin_cos(self) -> (Dual, Dual) {
        (self.sin(), self.cos())
    }

    pub fn max(self, other: Dual) -> Dual {
        if other > self { other } else { self }
    }

    pub fn min(self, other: Dual) -> Dual {
        if other < self { other } else { self }
    }

    pub fn clamp(self, low: Dual, high: Dual) -> Dual {
        self.max(low).min(high)
    }
}
