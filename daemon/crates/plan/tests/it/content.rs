//! Goals, decisions and reading lists, in each language.

use unicode_normalization::UnicodeNormalization;

use super::{EXPORT, decisions, parse};

#[track_caller]
fn check_decisions(text: &str, expected: &[&str]) {
    assert_eq!(decisions(&parse(text)), expected, "{text}");
}

#[test]
fn the_suggested_shape_is_read_in_full() {
    let plan = parse(EXPORT);
    assert_eq!(plan.title(), Some("Plan: invoice archive"));
    assert_eq!(plan.goal(), Some("archive invoices older than seven years to cold storage."));
    assert_eq!(plan.decisions().iter().map(|it| it.line).collect::<Vec<_>>(), [10, 11]);
}

#[test]
fn the_goal_is_one_that_the_plan_states_for_all_of_itself() {
    for (text, goal) in [
        ("# T\nIntro.\n## Context\nSlow.\n## 2. 🎯 Objective\nBe fast.", Some("Be fast.")),
        ("# T\n**Date:** May\n**Goal:** Be fast.\n**Owner:** us", Some("Be fast.")),
        ("## Goals\n- Be fast\n- Be small", Some("Be fast; Be small")),
        ("## Goal\nUsers can:\n- pay\n- leave", Some("Users can: pay; leave")),
        ("# T\nDraft.\n## Goal and constraints\nBe fast.\n\n- No server", Some("Be fast.")),
        ("Ｇｏａｌ:2 regions", Some("2 regions")),
        ("# T\n## Overview\nA cache.", None),
        ("# T\nA cache for prices.\n## Work", None),
        ("# T\n## Phase 1\n**Goal:** only this phase's", None),
        ("# T\n## Search\nGoal: one part's\n## Export\nGoal: another's", None),
        ("# T\n## Technical context\n**Speed goals**: 5 ms", None),
        ("# T\n## Non-goals\n- Be small", None),
    ] {
        assert_eq!(parse(text).goal(), goal, "{text}");
    }
}

#[test]
fn decisions_keep_their_reasons() {
    check_decisions(
        "## Key design decisions\nSo far:\n- Use SQLite\n  - one file",
        &["Use SQLite; one file"],
    );
    check_decisions(
        "| Decision | Why |\n|-|-|\n| Use SQLite | one file |",
        &["Use SQLite | one file"],
    );
    check_decisions(
        "## Decision log\n- Decision: use SQLite.\n  Rationale: one file.",
        &["use SQLite. Rationale: one file."],
    );
    check_decisions(
        "## Decisions\n### D1: SQLite\nOne file.\n### D2: No ORM",
        &["D1: SQLite; One file.", "D2: No ORM"],
    );
    check_decisions("- [ ] a\nDecisions:\n- [x] Use SQLite\nNext: b", &["Use SQLite"]);
    check_decisions("## Appendix: decisions\n- Use SQLite", &["Use SQLite"]);
    check_decisions("## Phase 2 decisions\n- Use SQLite", &["Use SQLite"]);
}

#[test]
fn constraints_and_non_goals_are_decisions() {
    check_decisions("## Constraints\n- Runs offline", &["Runs offline"]);
    check_decisions("## Out of scope (v1)\n- Sync", &["[Out of scope] Sync"]);
    check_decisions("**Rejected:** Redis, too heavy", &["**Rejected:** Redis, too heavy"]);
}

#[test]
fn open_questions_and_blanks_are_not_decisions() {
    check_decisions("## Open decisions\n- SQLite or files", &[]);
    check_decisions(
        "## Decisions\n- None yet.\n- [ ] Pick a store\n\n| A | B |\n|-|-|\n| | |",
        &[],
    );
    check_decisions("## Décisions ouvertes\n- SQLite ou fichiers", &[]);
    check_decisions("## Decision engine\n- Parses rules", &[]);
    check_decisions("## Update the firewall rules\n- Open port 22", &[]);
    check_decisions("```\nDecision: sample\n```", &[]);
}

#[test]
fn ten_languages_are_understood() {
    for [goal, first, second, status, done, active, decided, next] in [
        ["Goal", "Phase 1", "Phase 2", "Status", "done", "in progress", "Decisions", "Next"],
        ["项目目标", "第一阶段", "阶段 2", "状态", "已完成", "进行中", "关键决策", "下一步"],
        [
            "目的",
            "フェーズ1",
            "フェーズ2",
            "ステータス",
            "完了",
            "作業中",
            "決定事項",
            "次のステップ",
        ],
        ["목표", "1단계", "2단계", "상태", "완료", "진행 중", "주요 결정 사항", "다음 단계"],
        [
            "Objetivo",
            "Fase 1",
            "Paso 2",
            "Estado",
            "completado",
            "en curso",
            "Decisiones tomadas",
            "Próximo paso",
        ],
        [
            "Objetivos",
            "Etapa 1",
            "Passo 2",
            "Situação",
            "concluído",
            "em andamento",
            "Decisões",
            "Próximos passos",
        ],
        [
            "Objectif ",
            "Étape 1",
            "Étape 2",
            "Statut ",
            "terminé",
            "en cours",
            "Décisions",
            "Prochaine étape ",
        ],
        [
            "Ziel",
            "Schritt 1",
            "Schritt 2",
            "Stand",
            "erledigt",
            "in Arbeit",
            "Entscheidungen",
            "Nächster Schritt",
        ],
        [
            "Doel",
            "Stap 1",
            "Stap 2",
            "Status",
            "afgerond",
            "bezig",
            "Beslissingen",
            "Volgende stap",
        ],
        [
            "Цель",
            "Этап 1",
            "Шаг 2",
            "Статус",
            "завершён",
            "в работе",
            "Принятые решения",
            "Следующий шаг",
        ],
    ] {
        let text = format!(
            "# T\n{goal}: alpha\n\n{next}：beta\n## {first}\n**{status}**: {done}\n\
             ## {second}\n{status}: {active}\n## {decided}\n- gamma\n"
        );
        let plan = parse(&text);
        let progress = plan.progress().map(|it| (it.done, it.total));
        let read = (plan.goal(), plan.next(), decisions(&plan), progress);
        assert_eq!(read, (Some("alpha"), Some("beta"), vec!["gamma"], Some((1, 2))), "{text}");
        let finished = text.replace(active, done).replace("beta", second);
        assert!(parse(&finished).is_finished(), "{finished}");
        let decomposed = parse(&text.nfd().collect::<String>());
        assert_eq!(
            (decomposed.next(), decomposed.progress()),
            (plan.next(), plan.progress()),
            "{text}"
        );
    }
}

#[test]
fn reading_lists_name_paths_and_nothing_else() {
    let plan = parse(
        "## Read first\n- `src/my job.rs:12`, e.g. the loop\n- [the design](docs/a.md#queue)\n\
         - @docs/b.md and/or https://example.com/c.md, Makefile.\n- `run()` in `src/my job.rs`\n\
         ## Work\n- [ ] edit src/other.rs",
    );
    assert_eq!(plan.read_first(), ["src/my job.rs", "docs/a.md", "docs/b.md", "Makefile"]);
    assert_eq!(parse("必读：设计.md、b.rs").read_first(), ["设计.md", "b.rs"]);
}

#[test]
fn only_the_current_phase_adds_to_the_reading_list() {
    let text = "Required reading: all.md\n\
        ## Phase 1\n### Read first\n- one.md\n### Work\n- [x] a\n\
        ## Phase 2\nRead first: two.md\n- [ ] b\n\
        ## Phase 3\n**Read first:**\n- three.md\n- [ ] edit c.rs\n";
    assert_eq!(parse(text).read_first(), ["all.md", "two.md"]);
    assert_eq!(parse(&text.replacen("[ ]", "[x]", 1)).read_first(), ["all.md", "three.md"]);
    assert_eq!(parse(&text.replace("[ ]", "[x]")).read_first(), ["all.md"]);
}

#[test]
fn a_name_is_known_whatever_its_case_accents_and_markup() {
    assert_eq!(parse("**PRÓXIMO  paso** (v2.1): probar").next(), Some("probar"));
    assert_eq!(parse("## 다음 단계\nAPI설계").next(), Some("API설계"));
}

#[test]
fn a_goal_label_in_a_later_section_is_not_the_plans() {
    let goal = "**Goal:** all tests pass.\n";
    assert_eq!(parse(&format!("# T\n## Overview\n{goal}")).goal(), Some("all tests pass."));
    assert_eq!(parse(&format!("# T\n## Overview\nA.\n## Metrics\n{goal}")).goal(), None);
}
