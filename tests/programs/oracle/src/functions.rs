//! The methods of floats. At kinks and ties they follow `docs/supported.md`.

use crate::Dual;
use crate::limits::meet_kink;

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

    pub fn abs(self) -> Dual {
        let slope = if self.is_tied(Dual::default()) { 0.0 } else { self.value().signum() };
        self.chain(self.value().abs(), &|_| Dual::constant(slope))
    }

    pub fn max(self, other: Dual) -> Dual {
        self.or(other, other > self, self.value().max(other.value()))
    }

    pub fn min(self, other: Dual) -> Dual {
        self.or(other, other < self, self.value().min(other.value()))
    }

    pub fn clamp(self, low: Dual, high: Dual) -> Dual {
        let raised = if self < low { low } else { self };
        if raised > high { high } else { raised }
    }

    fn or(self, other: Dual, is_other: bool, value: f64) -> Dual {
        match (self.is_tied(other), is_other) {
            (true, _) => self.chain_both(other, value, &|_, _| [Dual::constant(0.5); 2]),
            (false, true) => other,
            (false, false) => self,
        }
    }

    fn is_tied(self, other: Dual) -> bool {
        if self == other && (self - other).top_level().is_some() {
            meet_kink();
        }
        self == other
    }
}

#[cfg(test)]
mod tests {
    use crate::{Dual, derivative};

    /// Both derivatives against central differences of the order below.
    fn check(name: &str, f: &dyn Fn(Dual) -> Dual) {
        const STEP: f64 = 1e-5;
        let slope = |x: Dual| derivative!(f, x);
        for (order, f) in [f, &slope].into_iter().enumerate() {
            let at = |x: f64| f(Dual::constant(x)).value();
            let want = (at(0.7 + STEP) - at(0.7 - STEP)) / (2.0 * STEP);
            let got = derivative!(f, Dual::constant(0.7)).value();
            assert!((got - want).abs() < 1e-7, "{name}, order {}: {got} for {want}", order + 1);
        }
    }

    #[test]
    fn slopes_match_finite_differences() {
        macro_rules! methods {
            ($($name:ident)*) => { $(check(stringify!($name), &Dual::$name);)* };
        }
        methods!(recip sin cos exp exp_m1 ln ln_1p sqrt tanh atan asinh floor abs);
        check("powi", &|x| x.powi(3) + x.powi(0));
        check("powf", &|x| x.powf(x.sin()));
        check("hypot", &|x| x.hypot(x.cos()));
        check("atan2", &|x| x.atan2(x.cos()));
        check("arithmetic", &|x| x.mul_add(x, -x) / (x.exp() - x));
    }

    #[test]
    fn nested_operators_keep_their_levels_apart() {
        // The inner slope is 2xy, so the body is 2x³.
        let slope =
            derivative!(|x: Dual| x * derivative!(|y: Dual| x * y * y, x), Dual::constant(2.0));
        assert_eq!(slope.value(), 24.0);
    }
}
