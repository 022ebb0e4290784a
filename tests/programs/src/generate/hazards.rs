//! The templates of statements that could lose a derivative without anyone noticing.

/// An item that lets the library refuse the program. If it builds, it has to be right.
pub const LICENCE: &str = "const _: &str = \"may be refused\";";

/// These have to be followed.
pub const FOLLOWED: &[&str] = &[
    // Names that hide functions.
    "{ let blend = |#a: f64, #b: f64| #a - #b * #b; $mut_real += blend($real, $literal); }",
    "{ #[differentiate] fn weigh(#s: &[f64]) -> f64 { #s[0] * #s[1] } $mut_real += weigh(&$long[..]); }",
    "{ use std::mem::swap as #renamed; #renamed(&mut $mut_real, &mut $mut_real2); }",
    "#[differentiate] fn #Helper(#t: f64) -> f64 { $float@bare<#t: real> }
    ~~ $mut_real += #Helper($float);",
    "#[differentiate] fn #helper(#t: f64) -> f64 { $float@bare<#t: real> }
    ~~ $mut_real += twice(#helper, $float);",
    // Maps and checkpoints.
    "{ let mut #m = std::collections::HashMap::new(); #m.insert(Colliding(0), $float);
        *#m.entry(Colliding($int)).or_insert($float) *= $float; $mut_real += #m[&Colliding(0)]; }",
    "#[differentiate(checkpoint)] fn #helper(#t: f64) -> std::collections::BTreeMap<usize, f64> {
        std::collections::BTreeMap::from([(2, $float@bare<#t: real>), (1, $float@bare<#t: real>)]) }
    ~~ $mut_map = #helper($float);",
    // Code that is left out.
    "{ #[cfg(any())] { $mut_real *= $float; } #[cfg(all())] { $mut_real += $float; } }",
    "$mut_real += { #[cfg(all())] { $float } #[cfg(any())] { $float } };",
    "$mut_real += match $int { #[cfg(any())] 0 => $float, 1 => $float, _ => $real };",
    // Ties, at every point.
    "{ let #t = $float; $mut_real += #t.max(#t * 1.0) * $float; }",
    "{ let #t = $float; $mut_real += #t.min(stop_gradient(#t)) * $float; }",
    "{ let #t = $float; $mut_real += (#t - stop_gradient(#t)).abs() + $float; }",
    // Infinities that are masked.
    "$mut_real += ($float + f64::NEG_INFINITY).exp() * $float + $real;",
    "$mut_real *= ($float + f64::NEG_INFINITY).max($float);",
    "{ let #s = [$float.sin(), $float + f64::NEG_INFINITY, $real.cos()];
        $mut_real += #s.iter().map(|#t| #t.exp()).sum::<f64>().ln(); }",
    // Calls that the spelling does not show.
    "{ let mut #w = Wrapped($long.to_vec()); #w[1] *= $float; #w.push($float); $mut_real += weigh(&#w); }",
    "for #t in Orbit($float, $int) { $block<#t: real, break: exit, continue: exit> }",
    "$mut_real += Orbit($float, 3).map(|#t| $float<#t: real>).sum::<f64>();",
    "$mut_real += Filter::feed(&mut $mut_pair, $float);",
    "$mut_real = std::ops::Mul::mul($mut_real, $float@all);",
    "{ let #r = $float..$float; $mut_real += #r.end * #r.start; }",
];

/// These have to be followed too: activity goes backwards, into a closure's parameter or into what is borrowed.
pub const INDIRECT: &[&str] = &[
    // Closures in containers.
    "{ let #a = [|#t: f64| $float@closed<#t: real>]; for #f in #a.iter() { $block<#f: fn> } }",
    "{ let #o = Some(|#t: f64| $float@closed<$real: real, #t: real>);
        if let Some(#f) = #o.as_ref() { $block<#f: fn> } }",
    "{ let #a: [&dyn Fn(f64) -> f64; 2] = [&|#t| $float@closed<#t: real>, &|#t| #t * $real];
        let #f = #a[$int % 2]; $block<#f: fn> }",
    "{ let #p = std::rc::Rc::new(|#t: f64| $float@closed<#t: real>); let #q = #p.clone();
        let #f = &*#q; $block<#f: fn> }",
    "{ let mut #w = Vec::new(); for #c in [$float, $float] {
        #w.push(move |#t: f64| #c * $float@bare<#c: real, #t: real>); }
        for #f in &#w { $block<#f: fn> } }",
    "{ let mut #o = None; for _ in 0..2 { if let Some(#f) = &#o { $mut_real += through(#f, $float); }
        #o = Some(|#t: f64| $real * $float@closed<#t: real>); } }",
    "{ let #s = Scaled::new(|#t: f64| $float@closed<#t: real>, $float); let #r = &#s;
        $mut_real += #r.at($float); }",
    // Values that hold a `&mut`, to a variable that starts as a constant.
    "{ let mut #a: f64 = $literal; let _ = Cursor { total: &mut #a, turns: 0, step: $float } << $float;
        $mut_real *= #a; }",
    "{ let mut #a: f64 = $literal; for () in (Cursor { total: &mut #a, turns: $int, step: $float }) { $block }
        $mut_real *= #a; }",
    "{ let (mut #a, mut #b) = (0.5_f64, 1.5_f64); let (mut #r, mut #s) = (&mut #a, &mut #b);
        if $test { std::mem::swap(&mut #r, &mut #s); } *#r *= $float; $mut_real += #a * #b.sin(); }",
    "{ let mut #a: f64 = $literal; let mut #o = None; let #r = &mut #o; *#r = Some(&mut #a);
        if let Some(#s) = #o { $block<#s: &mut real> } $mut_real *= #a; }",
    "{ let mut #a: [f64; 2] = [$literal, $literal]; let mut #w = Vec::new();
        #a.iter_mut().for_each(|#r| #w.push(#r)); *#w[1] *= $float; $mut_real += weigh(&#a); }",
];

/// In these, floats pass through code without a derivative.
pub const REFUSABLE: &[&str] = &[
    "fn #helper(#t: f64) -> f64 { #t.sin() } ~~ $mut_real += #helper($float);",
    "fn #helper(#t: f64) -> f64 { #t.sin() } ~~ $mut_real += twice(#helper, $float);",
    "fn #helper(#o: Option<&mut [f64]>) -> bool { #o.map(|#s| #s.reverse()).is_some() }
    ~~ if #helper(Some(&mut $mut_long[..])) { $block@all }",
    "fn #helper<'a>(#s: impl Iterator<Item = &'a mut f64>) { #s.for_each(|#t| *#t *= 0.5) }
    ~~ #helper($mut_seq.iter_mut());",
    "struct #Store(f64); fn #helper(#s: &mut #Store, #t: f64) -> usize { #s.0 = #t; 1 }
    ~~ { let mut #store = #Store(0.5); #helper(&mut #store, $float); $mut_real += #store.0; }",
    "fn #helper(#s: &std::cell::Cell<f64>, #t: f64) { #s.set(#t) }
    ~~ { let #cell = std::cell::Cell::new(0.5); #helper(&#cell, $float); $mut_real += #cell.get(); }",
    "struct #Fault(f64); fn #helper(#t: f64) -> Result<(), #Fault> { Err(#Fault(#t)) }
    ~~ if let Err(#fault) = #helper($float) { $mut_real += #fault.0; }",
    "fn #helper(#t: f64) -> std::ops::Range<f64> { -#t..#t } ~~ $mut_real += #helper($float).end;",
    "fn #helper(#s: &mut [f64]) -> Option<&mut f64> { #s.first_mut() }
    ~~ { let mut #a = [0.5, 1.5]; if let Some(#r) = #helper(&mut #a) { *#r *= $float; } $mut_real += weigh(&#a); }",
];
