//! The templates of statements. One that declares a variable keeps it in a block of its own.

pub const ASSIGNMENTS: &[&str] = &[
    "$mut_real += $effect@all;",
    "$mut_real += $effect@all;",
    "$mut_real -= $effect@all;",
    "$mut_real *= $effect@all;",
    "$mut_real = $effect@all;",
    "$mut_real /= 1.5 + $effect@all.sin();",
    "$mut_real = $mut_real * $real + $literal;",
    "$mut_real += &$real;",
    "$mut_long[{ $mut_real *= $float; 1 }] += $mut_real;",
    "*(if $test { &mut $mut_real } else { &mut $mut_real2 }) *= $float@all;",
    "[$mut_real, _, $mut_real2] = [$mut_real2, $float@all, $mut_real];",
    "$mut_real2 += $mut_real; $mut_real = $literal;",
    "($mut_real, $mut_real2) = ($mut_real2, $float@all);",
];

pub const BRANCHES: &[&str] = &[
    "if $test { $block }",
    "if $test { $block } else { $block }",
    "if $test { $block } else if $test { $block }",
    "if $effect > 0.25 { $block }",
    "if $test || bump(&mut $mut_real, $float) > 0.0 { $block@all }",
    "match $int { 0 => { $block } 1..=2 if $test => { $block } _ => {} }",
    "if let Some(#t) = $option { $block@all<#t: real> } else { $block@all }",
    "if let Some(#t) = $seq.last() && *#t > 0.0 { $block<#t: &real> }",
    "if let [#a, #b @ ..] = &$seq[..] { $block<#b: seq, #a: &real> }",
    "match $shape { Shape::Circle(#r) | Shape::Frame { width: #r, .. } => { $block@all<#r: real> }
        Shape::Point => {} }",
    "match ($option, $float) { (Some(#a), #b) if #a > #b => { $block@all<#a: real, #b: real> }
        (_, #b) => { $block@all<#b: real> } }",
    "'#label: { $block@inner<break '#label: exit> $block@inner<break '#label: exit> }",
    "{ let #t: f64; if $test { #t = $float; } else { #t = $literal; } $block<#t: real> }",
];

pub const LOOPS: &[&str] = &[
    "for #i in 0..$int + 1 { $block<#i: count, break: exit, continue: exit> }",
    "for #i in (1..=3_usize).rev() { $block<#i: count, break: exit, continue: exit> $block }",
    "'#label: for #i in 0..3_usize { for #j in 0..=#i {
        $block<#i: count, #j: count, break: exit, break '#label: exit, continue '#label: exit> }
        $block<#i: count, continue: exit> }",
    "'#label: for #t in $seq.iter() { $block<#t: &real, break '#label: exit, continue '#label: exit> }",
    "for (#i, #t) in $mut_seq.iter_mut().enumerate().rev() {
        $block<#i: count, #t: &mut real, break: exit, continue: exit> }",
    "for #t in $seq.to_vec() { $block@all<#t: real, break: exit, continue: exit> }",
    "for mut #t in [$float, $float] { $block<#t: mut real, continue: exit> $mut_real += #t; }",
    "for #w in $seq.windows(2) { $block<#w: long, break: exit, continue: exit> }",
    "for #w in $mut_seq.chunks_exact_mut(2) { $block<#w: mut long, break: exit> }",
    "for #w in $mut_seq.chunks_mut(3) { $block<#w: mut seq, #w[0]: mut real, continue: exit> }",
    "for #w in $mut_grid.iter_mut() { $block<#w: &mut vec, break: exit> }",
    "for #t in [&mut $mut_real, &mut $mut_real2] { $block<#t: &mut real, continue: exit> }",
    "{ let mut #n = 0_usize; while #n < 3 && $test { #n += 1;
        $block<#n: count, break: exit, continue: exit> } }",
    "{ let mut #n = 0_usize; '#label: loop { #n += 1; if #n > 3 { break; }
        $block<#n: count, break '#label: exit, continue '#label: exit> } }",
    "{ let mut #n = 0_usize; let #t = '#label: loop { #n += 1; if #n > 2 { break $float; }
        $block@inner<#n: count, continue: exit, break '#label: return> }; $mut_real += #t; }",
    "while let Some(#t) = $mut_stack.pop() { $block<#t: real, break: exit, continue: exit> }",
    "for #t in $mut_vec.drain(2..) { $block<#t: real, break: exit> }",
];

pub const EXITS: &[&str] = &[
    "if $test { $exit; } $mut_real += $float@all;",
    "$mut_real *= $float@all; if $test { $exit; }",
    "if $test { $mut_real -= $float@all; $exit; } $mut_real *= $float@all;",
    "if $test { $return $mut_real * $float; }",
    "{ let Some(#t) = $test.then_some($float) else { $exit }; $mut_real += #t; }",
    "$mut_real += match $int { 1 => $exit, _ => $float@all };",
];

pub const BORROWS: &[&str] = &[
    "{ let #r = &mut $mut_real; $block<#r: &mut real> }",
    "{ let #r = &$real; let #s = #r; $block<#r: &real, #s: &real> }",
    "{ let #r = if $test { &mut $mut_real } else { &mut $mut_real2 }; $block<#r: &mut real> }",
    "{ let mut #r = &mut $mut_real; *#r += $float; if $test { #r = &mut $mut_real2; }
        $block<#r: &mut real> }",
    "{ let mut #r = &mut $mut_real; let #s = &mut #r; $block<(**#s): mut real> *#r *= $float; }",
    "{ let #r = (&mut $mut_real, &$real, $float); $block<#r.1: &real, #r.2: real, #r.0: &mut real> }",
    "{ let #r = $test.then_some(&mut $mut_real); if let Some(#s) = #r { $block<#s: &mut real> } }",
    "{ let #s = &$long[1..]; let #t = &$long[..2]; $block<#s: seq, #t: long> }",
    "{ let #s = &mut $mut_vec[1..]; $block<#s: mut seq, #s[0]: mut real> }",
    "{ let #s = &mut $mut_vec; $block<#s: &mut vec> }",
    "{ let (#a, #b) = $mut_long.split_at_mut(1);
        $block<#a: mut seq, #b: mut seq, #a[0]: mut real, #b[0]: mut real> }",
    "{ let #n = $mut_seq.len() / 2; let (#a, #b) = $mut_seq.split_at_mut(#n);
        add_scaled(#a, $float, #b); $block<#a: mut seq, #b: mut seq> }",
    "if let Some((#a, #b)) = $mut_seq.split_first_mut() { $block<#b: mut seq, #a: &mut real> }",
    "if let [#a, .., #b] = &mut $mut_seq[..] { $block<#a: &mut real, #b: &mut real> }",
    "if let Some(#r) = $mut_seq.get_mut($int) { $block<#r: &mut real> }",
    "{ let #r = $mut_body.heavier(); $block<#r: &mut real> }",
    "{ let Body { mass: #m, path: #p, .. } = &mut $mut_body; $block<#p: &mut vec, #m: &mut real> }",
    "{ let (ref mut #a, #b) = $mut_tuple; $block<#b: real, #a: &mut real> }",
    "{ let mut #w = View { values: &mut $mut_long[..], gain: &$real }; #w.amplify();
        $block<#w.gain: &real, #w.values: mut long> }",
    "{ let #r = either($test, &mut $mut_real, &mut $mut_real2); $block<#r: &mut real> }",
    "std::mem::swap(&mut $mut_real, &mut $mut_real2);",
    "$mut_real += bump(&mut $mut_real2, $float);",
    "$mut_real *= std::mem::take(&mut $mut_real2);",
];

pub const EDITS: &[&str] = &[
    "$mut_vec.push($float@all);",
    "$mut_stack.push($float@all);",
    "$mut_vec.insert(1, $float);",
    "if $mut_vec.len() > 2 { $mut_real += $mut_vec.remove($int % 3); }",
    "if $mut_vec.len() > 2 { $mut_real *= $mut_vec.swap_remove($int % 3); }",
    "$mut_vec.truncate($int + 2);",
    "$mut_vec.truncate(2); $mut_vec.push($literal);",
    "$mut_vec.resize($int + 2, $float);",
    "$mut_vec.extend_from_slice(&$seq[..]);",
    "$mut_vec.extend_from_within(..2);",
    "$mut_vec.extend($seq.iter().map(|#t| $float<#t: &real>));",
    "$mut_vec.append(&mut $mut_stack);",
    "$mut_stack = $mut_vec.split_off(2);",
    "$mut_real += weigh(&$mut_stack); $mut_stack.clear(); $mut_stack.resize($int, $literal);",
    "$mut_stack.retain(|#t| $test<#t: &real>);",
    "$mut_stack.retain_mut(|#t| { *#t *= $float; *#t > 0.0 });",
    "$mut_stack.dedup();",
    "$mut_vec.clone_from(&$vec);",
    "std::mem::swap(&mut $mut_vec, &mut $mut_vec2);",
    "{ let mut #w = $mut_vec.clone(); $block@all<#w: mut vec> $mut_real += dot(&#w, &$mut_vec); }",
    "{ let mut #w = std::mem::take(&mut $mut_vec); $block@inner<#w: mut vec> $mut_vec = #w; }",
    "$mut_vec = $mut_vec.iter().rev().map(|#t| $float@all<#t: &real>).collect();",
    "$mut_long.swap(0, 1);",
    "$mut_seq.reverse();",
    "$mut_long.rotate_left(1);",
    "$mut_long[1..].fill($float);",
    "$mut_long.copy_within(..1, 1);",
    "$mut_long[..2].copy_from_slice(&$long[..2]);",
    "$mut_long[..2].swap_with_slice(&mut $mut_long2[..2]);",
    "$mut_seq.sort_by(|#a, #b| #a.total_cmp(#b));",
    "{ let #k = $int % $mut_long.len(); $mut_long[#k] *= $float@all; }",
    "add_scaled(&mut $mut_seq[..], $float, &$seq[..]);",
];

pub const DATA: &[&str] = &[
    "$mut_option = $test.then_some($float@all);",
    "if let Some(#t) = &mut $mut_option { $block<#t: &mut real> }",
    "*$mut_option.get_or_insert($float) *= $float;",
    "$mut_real += $mut_option.replace($float).unwrap_or($literal);",
    "$mut_option = $mut_option.and_then(|#t| $test<#t: real>.then(|| #t * $float));",
    "$mut_shape = match $mut_shape { Shape::Point => Shape::Circle($float),
        Shape::Circle(#r) => Shape::Frame { width: #r, holes: 1, height: $float<#r: real> },
        Shape::Frame { height: #h, .. } => Shape::Circle($float<#h: real>) };",
    "match &mut $mut_shape { Shape::Circle(#r) => *#r *= $float, Shape::Point => {}
        Shape::Frame { width: #w, height: #h, .. } => { $block<#w: &mut real, #h: &mut real> } }",
    "$mut_real += $mut_body.advance($float);",
    "$mut_body = Body { mass: $float@all, ..$mut_body.clone() };",
    "{ let mut #b = $body.clone(); $block@all<#b: mut body> $mut_real += #b.energy(); }",
    "{ let Body { path: mut #p, spin: (#s, _), .. } = $body.clone();
        $block@all<#s: real, #p: mut vec> $mut_real += weigh(&#p); }",
    "$mut_pair = $mut_pair * Pair($float@all, $float@all);",
    "{ let #p = $mut_pair; $block@all $mut_pair.1 += #p.0 * #p.1; }",
    "$mut_tuple = ($mut_tuple.1, $float@all);",
    "{ let #p = $mut_boxed.clone(); *$mut_boxed *= $float@all; $mut_real += *#p; }",
    "{ let #p = std::rc::Rc::new($float); let #q = #p.clone(); $block<#p: &real, #q: &real> }",
    "{ let mut #a = [$float, $float]; let #b = #a; $block<#b: long, #a: mut long>
        $mut_real += dot(&#a, &#b); }",
    "{ let [#a, #b] = [$float, $float].map(|#t| $float<#t: real>); $block<#a: real, #b: real> }",
    "{ let #a: [f64; 3] = std::array::from_fn(|#i| $float<#i: count>); $block<#a: long> }",
    "$mut_array = [$mut_array[2], $float@all, $mut_array[0]];",
    "{ let mut #c = $mut_array; #c[1] *= $real; $mut_real += #c[1] * $mut_array[1]; }",
    "{ let #c = $mut_array; $mut_array[0] = $real; $mut_real += #c[0].sin() * $mut_array[0]; }",
    "{ let mut #c = $mut_array; $block@all<#c: mut array> $mut_real += dot(&#c, &$mut_array); }",
    "{ let #f: &mut dyn Filter = if $test { &mut $mut_pair } else { &mut $mut_body };
        $mut_real += #f.feed($float) * #f.feed_twice($float); }",
    "$mut_real += $mut_pair.feed_twice($float);",
    "$mut_grid.swap(0, 1);",
    "$mut_grid.push($mut_grid[0].clone()); $block@all",
    "$mut_deque.push_front($float); $mut_real *= $mut_deque.pop_back().unwrap_or($literal);",
    "*$mut_map.entry($int).or_insert($float) *= $float;",
    "$mut_real += $mut_map.insert($int, $float).unwrap_or($literal);",
    "$mut_count = ($mut_count + $int) % 5;",
    "{ let #r: Result<f64, usize> = if $test { Ok($float) } else { Err($int) };
        $mut_real += #r.map(|#t| $float<#t: real>).unwrap_or_else(|#n| #n as f64); }",
];

pub const ITERATORS: &[&str] = &[
    "$mut_seq.iter_mut().for_each(|#t| { $block@inner<#t: &mut real> });",
    "$seq.iter().enumerate().for_each(|(#i, #t)| { $block@inner<#i: count, #t: &real> });",
    "$mut_real += $seq.iter().map(|#t| { $value@inner<#t: &real> }).sum::<f64>();",
    "$mut_real += $seq.iter().map(|#t| { $value@inner<#t: &real> }).take(2).last().unwrap_or(0.5);",
    "$mut_real = $seq.iter().fold($mut_real, |#a, #t| { $value@inner<#t: &real, #a: real> });",
    "$seq.iter().map(|#t| $float@closed<#t: &real>).for_each(|#u| { $block@inner<#u: real> });",
    "{ let mut #c = $seq.iter(); if let Some(#t) = #c.next() { $block<#t: &real> }
        for #u in #c { $block<#u: &real, break: exit> } }",
    "{ let mut #c = $seq.iter().map(|#t| $float@closed<#t: &real>);
        while let (Some(#a), Some(#b)) = (#c.next(), #c.next_back()) { $block<#a: real, #b: real> } }",
    "{ let (#a, #b): (Vec<f64>, Vec<f64>) = $seq.iter().map(|#t| (*#t, $float<#t: &real>)).unzip();
        $mut_real += dot(&#a, &#b); }",
    "{ let (#a, #b): (Vec<f64>, Vec<f64>) = $seq.iter().copied().partition(|#t| *#t > 0.2);
        $mut_real += weigh(&#a) * weigh(&#b); }",
];

/// The types in these are known only from later code.
pub const INFERENCE: &[&str] = &[
    "{ let mut #a = 0.0; for #t in $seq.iter() { #a += #t * $float; } $mut_real *= #a; }",
    "{ let mut #a = 1.0; for #i in 0..3 { #a = #a * $float + #i as f64; } $mut_real += #a; }",
    "{ let (mut #a, mut #b) = (0.5, $float); for _ in 0..$int { (#a, #b) = (#b, #a * #b); }
        $mut_real += #a; }",
    "{ let mut #w = Vec::new(); for #t in $seq.iter() { #w.push($float<#t: &real>); }
        $block<#w: mut stack> $mut_real += weigh(&#w); }",
    "{ let mut #w = vec![0.0; $long.len()]; #w[1] = $float; $block<#w: mut vec>
        $mut_real += weigh(&#w); }",
    "{ let mut #o = None; for &#t in $seq.iter() { if $test<#t: real> { #o = Some(#t * $float); } }
        $mut_real += #o.unwrap_or(0.5); }",
    "{ let #f = |#a, #b| blend(#b, #a) * $real; $mut_real += #f($float, $literal); }",
    "{ let mut #g = [[0.0; 2]; 2]; for #i in 0..2 { #g[#i][1 - #i] = $float<#i: count>; }
        $mut_real += dot(&#g[0], &#g[1]) + #g[0][1] * #g[1][0]; }",
    "{ let mut #w = Vec::new(); #w.push(&mut $mut_real); #w.push(&mut $mut_real2);
        for #r in #w { *#r *= $float; } }",
    "{ let mut #o: Option<&mut f64> = None; for #t in $mut_seq.iter_mut() {
        if let Some(#r) = #o { *#r *= $float<#t: &real>; } #o = Some(#t); } }",
    "{ let mut #r = &0.5; for #t in $seq.iter() { if #t > #r { #r = #t; } } $mut_real *= #r; }",
];

pub const CLOSURES: &[&str] = &[
    "{ let #f = |#t: f64| $float@closed<$real: real, #t: real>; $block<#f: fn> }",
    "{ let #f = |#t: f64| -> f64 { $value@closed<$long: long, #t: real, return: return> };
        $mut_real += #f($float<#f: fn>); }",
    "{ let #c = $float; let #f = move |#t: f64| $float@bare<#c: real, #t: real>; $block<#f: fn> }",
    "{ let mut #c = $float; let #f = move |#t: f64| #c * #t; #c *= $float; $block<#c: real, #f: fn> }",
    "{ let #f: Box<dyn Fn(f64) -> f64> = if $test { Box::new(|#t| #t * $real) }
        else { Box::new(|#t| $float@closed<#t: real>) }; $block<#f: fn> }",
    "{ let mut #f = |#t: f64| { $value@closed<#t: real, $mut_real: mut real> };
        $block<#f: mut stateful> }",
    "{ let mut #f = |#t: f64| { $value@closed<#t: real, $mut_vec: mut vec, $mut_real: mut real> };
        $block<#f: mut stateful> }",
    "{ let mut #c = $float; let mut #f = move |#t: f64| { $value@bare<#t: real, #c: mut real> };
        $block<#f: mut stateful> }",
    "{ let mut #f = smoother(0.5 * $float); $block<#f: mut stateful> }",
    "{ let #f = |#r: &mut f64, #t: f64| { $block@closed<#t: real, #r: &mut real> };
        #f(&mut $mut_real, $float); #f(&mut $mut_real2, $mut_real); }",
    "{ let mut #f = || { $block@closed<$real: real, $mut_real: mut real> }; #f(); $block #f(); }",
    "{ let #w = $seq.to_vec(); let #f = move || #w; $block $mut_real += weigh(&#f()); }",
    "$mut_real += twice(|#t: f64| { $value@closed<$mut_vec: mut vec, $mut_real2: mut real, #t: real> },
        $mut_real);",
];

pub const STATEFUL_CALLS: &[&str] = &[
    "$mut_real += $mut_stateful($float) * $mut_stateful($float);",
    "$mut_real *= twice(&mut $mut_stateful, $float);",
    "$mut_stateful($float); $mut_real -= $mut_stateful($mut_real);",
    "$mut_real += $seq.iter().map(|#t| $mut_stateful(*#t)).sum::<f64>();",
];

pub const FUNCTIONS: &[&str] = &[
    "#[differentiate] fn #helper(#r: &mut f64, mut #t: f64, #s: &[f64]) -> f64 {
        $value@bare<#s: long, #t: mut real, #r: &mut real, return: return> }
    ~~ $mut_real += #helper(&mut $mut_real2, $float, &$long[..]);",
    "#[differentiate] fn #helper(#o: &mut [f64], #a: &[f64], #b: &[f64]) {
        for #i in 0..#o.len().min(#a.len()) {
            $block@bare<#b: long, #a[#i]: real, #o[#i]: mut real, return: exit> } }
    ~~ #helper(&mut $mut_seq[..], &$long[1..], &$long[..]);",
    "#[differentiate] fn #helper(#v: &mut Vec<f64>, #t: f64) {
        $block@bare<#t: real, #v: &mut vec, return: exit> }
    ~~ #helper(&mut $mut_vec, $float); #helper(&mut $mut_vec, $literal);",
    "#[differentiate] fn #helper(mut #v: Vec<f64>, (#a, #n): (f64, usize)) -> Vec<f64> {
        $block@bare<#a: real, #n: count, #v: mut vec> #v }
    ~~ $mut_vec = #helper($mut_vec.clone(), ($float@all, $int));",
    "#[differentiate] fn #helper(#b: &mut Body, #t: &f64) {
        $block@bare<#t: &real, #b: &mut body, return: exit> }
    ~~ #helper(&mut $mut_body, &$float);",
    "#[differentiate] fn #helper(#n: usize, #r: &mut f64, #t: f64) -> f64 {
        if #n == 0 { return $float@bare<#t: real, #r: &real>; }
        let #u = #helper(#n - 1, #r, $float@bare<#t: real>);
        $value@bare<#t: real, #u: real, #r: &mut real, return: return> }
    ~~ $mut_real += #helper($int % 4, &mut $mut_real2, $float);",
    "#[differentiate] fn #helper(#s: &mut [f64], #t: f64) -> f64 {
        if #s.len() < 2 { return #t; }
        $block@bare<#t: real, #s: mut long>
        let (#a, #b) = #s.split_at_mut(#s.len() / 2);
        #helper(#a, #b[0]) * #helper(#b, #t).cos() }
    ~~ $mut_real += #helper(&mut $mut_seq[..], $float);",
    "#[differentiate] fn #helper(#s: &[f64], #r: &mut f64) -> Option<f64> {
        *#r *= #s.first()?; let #t = *#s.get(3)?;
        Some({ $value@bare<#s: long, #t: real, #r: &mut real, return None: exit> }) }
    ~~ $mut_real += #helper(&$seq[..], &mut $mut_real2).unwrap_or($literal);",
    "#[differentiate(checkpoint)] fn #helper(#s: &[f64], mut #t: f64) -> f64 {
        $value@bare<#s: long, #t: mut real, return: return> }
    ~~ $mut_real += #helper(&$long[..], $float);",
    "#[differentiate] fn #helper(#c: f64) -> impl Fn(f64) -> f64 {
        move |#t: f64| $float@bare<#c: real, #t: real> }
    ~~ { let #function = #helper(0.5 * $float); $block<#function: fn> }",
    "#[differentiate] fn #helper(#s: &[f64], #c: f64) -> impl Iterator<Item = f64> {
        #s.iter().map(move |#t| $float@bare<#c: real, #t: &real>) }
    ~~ for #item in #helper(&$seq[..], $float) { $block<#item: real, break: exit> }",
];

pub const OPERATORS: &[&str] = &[
    "$mut_real += derivative!(|#t: f64| { $value@operator<#t: real> }, $float@all);",
    "$mut_real += gradient!(|#t: f64| { $value@operator<#t: real> }, $float@all);",
    "{ let (#y, #g) = value_and_gradient!(|#s: &[f64]| { $value@operator<#s: long> }, &$long[..]);
        $mut_real += #y * weigh(&#g); }",
];
