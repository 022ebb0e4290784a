//! The templates of loops that hold only float arithmetic, for which the library has faster code.

pub const LOOPS: &[&str] = &[
    "for #i in 0..$int { $block@kernel<#i: count> }",
    "for #i in 0..$seq.len() { $block@kernel<#i: count, $seq[#i]: real> }",
    "for #i in $int..$seq.len() { $block@kernel<#i: count, $seq[#i]: real, $seq[#i / 2]: real> }",
    "for #i in 1..$seq.len() { $block@kernel<$seq[#i - 1]: real, $seq[#i]: real> }",
    "for #i in 0..$seq.len() { $block@kernel<$seq[$seq.len() - 1 - #i]: real, $seq[#i]: real> }",
    "for #i in 0..$mut_seq.len() { $block@kernel<#i: count, $mut_seq[#i]: mut real> }",
    "for #i in 1..$mut_seq.len() {
        $block@kernel<$mut_seq[#i - 1]: mut real, $mut_seq[#i]: mut real> }",
    "for #i in 1..$mut_vec.len() - 1 {
        $block@kernel<$mut_vec[#i - 1]: real, $mut_vec[#i + 1]: real, $mut_vec[#i]: mut real> }",
    "for #i in 0..$mut_seq.len() / 2 {
        $block@kernel<$mut_seq[2 * #i + 1]: mut real, $mut_seq[#i]: mut real> }",
    "for #i in 0..$mut_seq.len().min($seq.len()) {
        $block@kernel<#i: count, $seq[#i]: real, $mut_seq[#i]: mut real> }",
    "for #i in 0..$mut_seq.len() { for #j in 0..#i {
        $block@kernel<$mut_seq[#i - #j]: real, $mut_seq[#j]: mut real, $mut_seq[#i]: mut real> } }",
    "for #i in 0..2 { for #j in 0..$seq.len() / 2 {
        $block@kernel<$seq[#j]: real, $seq[#i * ($seq.len() / 2) + #j]: real> } }",
    "for #i in 0..$mut_vec.len() - 1 { for #j in 0..2 {
        $block@kernel<$long[#j]: real, $mut_vec[#i + #j]: mut real> } }",
    "for #i in 0..$seq.len() { let #s: &[f64] = &$seq[#i..]; for #j in 0..#s.len() {
        $block@kernel_rest<#s: seq, $seq[#j]: real, #s[#j]: real> } }",
    "for #i in 0..$mut_seq.len() { let #s: &mut [f64] = &mut $mut_seq[#i..];
        $block@kernel_rest<#s: mut seq, #s[0]: mut real> }",
    "{ let mut #n: usize = 0; for #i in 0..$seq.len() {
        $block@kernel<#i: count, #n: mut count, $seq[#n % $seq.len()]: real> #n += #i; } }",
    "for #k in -3_i32..2 { $block@kernel<$long[(#k / 2 + 1) as usize]: real> }",
    "for #t in $mut_array { $block@kernel<#t: real, $mut_array[2]: mut real> }",
    "for #i in 0..3 { let #c = $mut_array;
        $block@kernel<#c: array, $mut_array[#i]: mut real, #c[#i]: real> }",
    "{ let #w: Vec<f64> = $seq.to_vec(); for #t in #w { $block@kernel<#t: real> } }",
    "for #t in &mut $mut_vec[..] { $block@kernel_rest<#t: &mut real> }",
    "for #i in 0..$mut_seq.len() { let #r = &mut $mut_seq[#i]; $block@kernel_rest<#r: &mut real> }",
    "for #i in 0..$seq.len() { let #r = &$seq[#i]; let #s = #r; $block@kernel_rest<#s: &real> }",
    "{ let #d: [f64; 4] = [0.5, -1.25, $literal, 2.0]; for #t in $seq.iter() { for #j in 0..4 {
        $block@kernel_rest<#d: long, #t: &real, #d[#j]: real> } } }",
    "{ let mut #d: Vec<f64> = vec![$literal; $seq.len()]; for #i in 0..#d.len() {
        for (#a, #b) in #d.iter().zip($seq.iter()) { $mut_real += #a * $float@kernel<#b: &real>; }
        #d[#i] += 0.5; } }",
    "for #i in 1..$mut_vec.len().min($long.len()) - 1 {
        $mut_vec[#i] += $long[#i - 1] * $float@kernel<$long[#i]: real, $long[#i + 1]: real>; }",
    "for #i in 1..$mut_vec.len().min($long.len()) {
        $mut_vec[#i] = $long[#i] - $float@kernel<$mut_vec[#i]: real, $long[#i - 1]: real>; }",
    "for #i in 0..$long.len() { let mut #s: f64 = 0.0; for #j in 0..#i {
        #s += $float@kernel<$long[#i]: real, $long[#j]: real>; } $mut_real = $mut_real.min(#s); }",
    "for #t in vec![0.5_f64; $int].iter() { $block@kernel<#t: &real> }",
    "for #t in $seq.iter() { $block@kernel_rest<#t: &real> }",
    "for &#t in &$long[1..] { $block@kernel_rest<#t: real> }",
    "for (#i, &#t) in $seq.iter().enumerate() { $block@kernel_rest<#i: count, #t: real> }",
    "for (#a, #b) in $long.iter().zip(&$long[1..]) { $block@kernel_rest<#a: &real, #b: &real> }",
    "for #t in $mut_seq.iter_mut() { $block@kernel_rest<#t: &mut real> }",
    "for (#a, #b) in $mut_seq.iter_mut().zip($seq.iter()) {
        $block@kernel_rest<#b: &real, #a: &mut real> }",
    "for (#i, (#a, #b)) in $mut_vec[1..].iter_mut().zip($mut_seq.iter_mut()).enumerate() {
        $block@kernel_rest<#i: count, #b: &mut real, #a: &mut real> }",
    "{ let #a: &[f64] = &$long[1..]; let #b: &[f64] = &$long[..]; for #i in 0..#a.len() {
        $block@kernel_rest<#a: seq, #b: long, #a[#i]: real, #b[#i]: real> } }",
    "{ let #n: usize = $mut_seq.len() / 2;
        let (#a, #b): (&mut [f64], &mut [f64]) = $mut_seq.split_at_mut(#n); for #i in 0..#n {
        $block@kernel_rest<#a: mut seq, #b: mut seq, #a[#i]: mut real, #b[#i]: mut real> } }",
    "{ for #i in 1..$mut_vec.len() { $mut_vec[#i] += $mut_vec[#i - 1].sin() * 0.75; }
        $mut_real += $mut_vec[$mut_vec.len() - 1]; }",
    "{ for #i in 1..$mut_seq.len() { $mut_seq[#i] = 0.5 * $mut_seq[#i - 1] + $mut_seq[#i].cos(); }
        $mut_real += $mut_seq[$mut_seq.len() - 1]; }",
    "for #t in $long.iter() { $mut_real = $mut_real.max((#t * 1.5).sin() + 2.0); }",
    "for #i in 0..$seq.len() { $mut_real = $mut_real.max($seq[#i]); }",
    "for #t in &$long[1..] { $mut_real = $mut_real.min(*#t); }",
    "for #i in (1..$mut_seq.len()).rev() {
        $block@kernel<#i: count, $mut_seq[#i - 1]: mut real, $mut_seq[#i]: mut real> }",
    "for (#i, #t) in $mut_seq.iter_mut().enumerate().skip($int).step_by(2) {
        $block@kernel_rest<#i: count, #t: &mut real> }",
    "for #w in $seq.windows(2) { $block@kernel_rest<#w: long, #w[0]: real, #w[1]: real> }",
    "for #c in $mut_seq.chunks_mut(2) { for #j in 0..#c.len() {
        $block@kernel_rest<#c[0]: mut real, #c[#j]: mut real> } }",
    "{ let #a: usize = $int % 2; let #b: usize = $int % 2;
        for #j in 0..$mut_grid[#a].len().min($mut_grid[#b].len()) {
        $block@kernel<$mut_grid[#a][#j]: mut real, $mut_grid[#b][#j]: mut real> } }",
    "for #i in 1..$mut_body.path.len() {
        $block@kernel<$mut_body.path[#i - 1]: real, $mut_body.path[#i]: mut real> }",
    "for #i in 0..$body.path.len() { for #j in 0..#i {
        $block@kernel<$body.mass: real, $body.path[#i - #j]: real, $body.path[#j]: real> } }",
];

pub const STATEMENTS: &[&str] = &[
    "$mut_real += $float@all;",
    "$mut_real += $float@all;",
    "$mut_real += $float;",
    "$mut_real -= $float;",
    "$mut_real -= $float@all;",
    "$mut_real = $float@all;",
    "$mut_real = $float@all.sin();",
    "$mut_real *= $float@all.cos();",
    "$mut_real /= 1.5 + $float@all.sin();",
    "$mut_real = $mut_real.max($real);",
    "$mut_real += $float@all; $mut_count = ($mut_count + 1) % 3;",
    "$mut_real += $mut_real.cos() * $real;",
    "$mut_real = 0.5 * $mut_real + $real;",
    "$mut_real += $real * $real2; $mut_real2 -= $float@all;",
    "$mut_real2 += $mut_real; $mut_real = $literal;",
    "{ let #t: f64 = $mut_real; $mut_real = $float@all; $mut_real2 += #t * $mut_real; }",
    "{ let #t: f64 = blend($float@all, $float@all); $mut_real += $float@all<#t: real>; }",
    "{ let #k: usize = $int % $mut_long.len(); $mut_long[#k] += $float@all; }",
];
