//! Compares each operator of Lean's evaluator, and of the prelude, with Lasso's own.
//!
//! `scripts/certificates/mutants.py` shows that this notices a wrong translation.

use std::fs;

use rand::rngs::SmallRng;
use rand::{Rng, SeedableRng};

use crate::support::{folder_with, rounds, run};

/// Each `$` and letter stands for a new value: see [`value`]. These give an integer or a Boolean.
const SCALARS: &str = r#"
    $I + $I; $I - $I; $I - ($I - $I); $I * $I; $I ^ $P; $I \div $P; $I % $P; -$I; 1 - 2 < 0
    (-7) % ($P + 1); (-7) \div ($P + 1); (-$P) ^ 3; 0 \in Nat; -1 \in Nat; $P ^ 0
    $I < $I; $I <= $I; $I > $I; $I >= $I; $I = $I; $I # $I; $I \in Nat; $I \in Int
    LET n == $I IN <<n < n, n <= n, n > n, n >= n>> = <<FALSE, TRUE, FALSE, TRUE>>
    $B /\ $B; $B \/ $B; ~$B; $B => $B; $B <=> $B; $B \in BOOLEAN; $T = $T; $T \in STRING
    IF $B THEN $I ELSE $I; CASE $B -> $I [] $B -> $I [] OTHER -> $I; Assert(TRUE, "no")
    $I \notin $S; $S \subseteq $S; $S \in SUBSET $S; <<$P, $P>> \in $S \X $S
    \A n \in $S : n < $I; \E n \in $S : n < $I; \E <<a, b>> \in {<<$I, $I>>} : a < b
    Cardinality($S); IsFiniteSet($S); Max($N); Min($N); CHOOSE n \in $S \cup {9} : n > 5
    $F \in [{1, 2} -> $S]; $Z \in Seq($S); Len($Z); Head($Q); Last($Q); <<$I, $T, $I>>[3]
    [a |-> $I, b |-> $I].b; [[a |-> $I, b |-> $I] EXCEPT !.a = @ + 1].a
    [<<$I, $T>> EXCEPT ![1] = $I][1]; [[a |-> $Q] EXCEPT !.a[1] = @ - 1].a[1]
    [a |-> $P, b |-> $P] \in [a : $S, b : $S]; [a |-> $P] \in [a : $S, b : $S] \cup [a : $S]
    IsPrefix(<<$P>>, <<$P, $P>>); IsPrefix(<<1, 2>>, <<1>>); Contains(<<$P, $P>>, $P)
    IsABag($F); CopiesIn($P, $G); BagIn($P, $G); $G \sqsubseteq $G
    LET Twice(Op(_), n) == Op(Op(n)) IN Twice(LAMBDA n : 2 * n - 1, $I) + Twice(LAMBDA n : n, $I)"#;

const SETS: &str = r"
    $S \cup $S; $S \cap $S; $S \ $S; $I..$I; UNION {$S, $S}; {n \in $S : n > $P}
    {n - 1 : n \in $S}; Range($F); ToSet($Z); BagToSet($G)";

const FUNCTIONS: &str = r"
    [n \in $S |-> n * $I]; [$F EXCEPT ![$P] = $I]; $P :> $I; $F @@ $F; Append($Z, $I); $Z \o $Z
    Tail($Q); SubSeq(<<$I, $I, $I>>, $P, $P); $G (+) $G; $G (-) $G; SetToBag($S)";

/// What a proof refuses, or leaves open.
const ONLY_IN_THE_EVALUATOR: &str = r"
    $I \div -$P; CHOOSE s \in {$S, $S, $S} : TRUE; CHOOSE f \in {$F, $F, $Z} : TRUE; SUBSET $S
    [$S -> {$I, $I}]; $S \X {$T} \X $S; [a : $S, b : {$T}]; Nat \cap {$I, $I}; {$I, $I} \ Nat
    {a - b : a \in $S, b \in $S}; [a \in $S, b \in $S |-> a - b]; kSubset($P, $S); Permutations($S)
    FoldSet(-, $I, $S); FoldLeft(-, $I, $Z); FoldRight(-, $Z, $I); FoldFunction(-, $I, $F)
    FoldFunctionOnSet(-, $I, <<$I, $I, $I>>, $S); SelectSeq($Z, LAMBDA n : n > 0); Contains($Z, $I)
    SetToSeq($S); SetToSeqs($S); FlattenSeq(<<$Z, $Z, $Z>>); IsInjective($F); TLCEval($S)
    LET z == $Z IN <<IsPrefix(z, z \o $Z), IsPrefix($Z, z), IsSuffix(z, $Z \o z), IsSuffix($Z, z)>>
    BagUnion({$G, $G}); BagCardinality($G); SubBag($G); Print($I, $I); PrintT($I)
    LET f[n \in Nat] == IF n = 0 THEN $I ELSE n - f[n - 1] IN f[$P]
    LET RECURSIVE R(_) R(n) == IF n = 0 THEN <<>> ELSE Append(R(n - 1), n) IN R($P)";

const HEAD: &str = "EXTENDS Integers, FiniteSetsExt, SequencesExt\nVARIABLE x\n";

fn templates(list: &str) -> impl Iterator<Item = &str> {
    list.split([';', '\n'])
        .map(str::trim)
        .filter(|it| !it.is_empty())
}

fn value(kind: char, random: &mut SmallRng) -> String {
    let mut some = |least, template| {
        let count = random.random_range(least..=3);
        Vec::from_iter((0..count).map(|_| filled(template, random)))
    };
    match kind {
        'S' => format!("{{{}}}", some(0, "$P").join(", ")),
        'N' => format!("{{{}}}", some(1, "$I").join(", ")),
        'Z' => format!("<<{}>>", some(0, "$I").join(", ")),
        'Q' => format!("<<{}>>", some(1, "$I").join(", ")),
        'F' => format!("({})", some(1, "($P :> $I)").join(" @@ ")),
        'G' => format!("({})", some(1, "($P :> $P)").join(" @@ ")),
        'I' => format!("({})", random.random_range(-3..=4)),
        'P' => random.random_range(1..=3).to_string(),
        'T' => ["\"a\"", "\"b\""][random.random_range(0..2)].to_owned(),
        _ => ["FALSE", "TRUE"][random.random_range(0..2)].to_owned(),
    }
}

fn filled(template: &str, random: &mut SmallRng) -> String {
    let mut pieces = template.split('$');
    let mut text = pieces.next().unwrap().to_owned();
    for piece in pieces {
        text += &value(piece.chars().next().unwrap(), random);
        text += &piece[1..];
    }
    text
}

/// Lasso puts each value in a state, which Lean must find too.
#[test]
#[ignore = "needs Lean"]
fn operators_of_the_evaluator_agree() {
    let random = &mut SmallRng::seed_from_u64(1);
    for template in [SCALARS, SETS, FUNCTIONS, ONLY_IN_THE_EVALUATOR]
        .into_iter()
        .flat_map(templates)
    {
        let case = |number| format!("  \\/ x = <<{number}, ({})>>\n", filled(template, random));
        let cases = String::from_iter((0..30 * rounds()).map(case));
        let units = format!("{HEAD}Init ==\n{cases}Next == UNCHANGED x");
        let folder = folder_with(&units, "INIT Init NEXT Next");
        let run = run(
            folder.path(),
            "lasso-tla M --certify --no-warnings --workers 1",
        );
        assert!(
            run.text.contains("Lean has evaluated"),
            "{template}: {}",
            run.text
        );
    }
}

/// Integers and Booleans that tell the values of all the templates apart.
fn observations(random: &mut SmallRng) -> Vec<String> {
    let mut all = Vec::new();
    for _ in 0..2 {
        all.extend(templates(SCALARS).map(|it| filled(it, random)));
    }
    for set in templates(SETS)
        .map(|it| filled(it, random))
        .collect::<Vec<_>>()
    {
        all.extend((0..4).map(|element| format!("{element} \\in ({set})")));
    }
    for function in templates(FUNCTIONS).map(|it| filled(it, random)) {
        let entry =
            |key| format!("LET f == {function} IN IF {key} \\in DOMAIN f THEN f[{key}] ELSE 99");
        all.extend((1..=4).map(entry));
    }
    all
}

const DECIDE: &str = "import Goals
open Classical Tla Tla.Fn
set_option maxHeartbeats 600000
set_option maxRecDepth 10000
namespace Spec

theorem choose_eq {S : Set Int} {p : Int → Prop} {x : Int} (mem : x ∈ S) (holds : p x)
    (only : ∀ y ∈ S, p y → y = x) : S.choose p = x :=
  only _ (Set.choose_spec mem holds).1 (Set.choose_spec mem holds).2

theorem one_to_one : Set.range 1 1 = {1} := by ext; grind
theorem one_to_two : Set.range 1 2 = {1, 2} := by ext; grind

theorem Manual.Implies_Agrees [Types] [Constants] : Goal.Implies_Agrees := by
  intro _ _ _ _
  and_intros
  all_goals
    unfold_spec <;> first
    | (apply choose_eq <;> simp <;> omega)
    | (simp +decide [Tla.div, Tla.mod, Tla.pow, Fn.head, Fn.last, Bag.copies, Bag.IsBag,
        Set.ext_iff] <;> first | done | omega | grind)
    | (simp only [Set.mem_powerset, Set.subset_iff, Set.mem_insert, Set.mem_singleton,
        forall_eq_or_imp, forall_eq]; simp; done)
    | grind (splits := 30)
    | (simp [Fn.IsPrefix, Fn.Contains, one_to_one, one_to_two]; done)
    | (simp [Fn.IsPrefix, Fn.Contains, one_to_one, one_to_two]; intros; exists 1; done)
    | (simp [Fn.IsPrefix, Fn.Contains, one_to_one, one_to_two]; intros; exists 2; done)
    | (simp [Fn.IsPrefix, Fn.Contains, one_to_one, one_to_two]
       intro same_domains
       have at_key := Set.ext_iff.mp same_domains
       have one := at_key 1; have two := at_key 2; have three := at_key 3
       simp at one two three; done)
";

/// Lasso prints each value, and Lean must prove that it is the right one.
#[test]
#[ignore = "needs Lean"]
fn operators_of_the_prelude_agree() {
    for seed in 0..rounds() {
        let observations = observations(&mut SmallRng::seed_from_u64(seed));
        let prints = observations
            .iter()
            .map(|it| format!("ASSUME PrintT({it})\n"));
        let behaviour = "Init == x = 0\nNext == FALSE\nInv == TRUE\n";
        let units = format!("{HEAD}{}{behaviour}", String::from_iter(prints));
        let printed = run(
            folder_with(&units, "INIT Init NEXT Next").path(),
            "lasso-tla M --no-deadlock",
        );
        let printed = printed.expect(0, &[]).stdout;
        let claims = observations.iter().zip(printed.lines());
        let claims =
            String::from_iter(claims.map(|(it, value)| format!("  /\\ ({it}) = {value}\n")));
        let units = format!("{HEAD}{behaviour}Agrees == TRUE =>\n{claims}");
        let folder = folder_with(&units, "INIT Init NEXT Next INVARIANT Agrees");
        fs::create_dir_all(folder.path().join("proof/Manual")).unwrap();
        fs::write(
            folder.path().join("proof/Manual/Implies_Agrees.lean"),
            DECIDE,
        )
        .unwrap();
        run(folder.path(), "lasso-tla M --prove Inv --out proof").expect(0, &["by hand"]);
    }
}
