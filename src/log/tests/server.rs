//! What is particular to PostgreSQL.

use super::*;

#[test]
fn no_password_is_shown() {
    for url in [
        "postgres://kim:sesame@localhost/work",
        "postgres://kim@localhost/work?password=sesame",
        "postgres://kim:open@sesame@localhost/work",
        "postgres://kim:open?sesame@localhost/work",
        "postgres://kim:sesame/work",
        "postgres://kim:sesame@localhost/work?sslmode=sesame",
        "postgress://kim:sesame@localhost/work",
        "host=localhost password=sesame",
    ] {
        let shown = Location::parse(url, "gate").map(|location| format!("{location} {location:?}"));
        assert!(!format!("{shown:?}").contains("sesame"), "{url}");
    }
}

#[test]
fn each_quest_has_a_schema_of_its_own() {
    let schema = |url, quest| match Location::parse(url, quest).unwrap() {
        Location::Postgres(server) => server.schema(),
        Location::File(_) => unreachable!(),
    };
    assert_eq!(schema("postgres://localhost/work", "gate"), "reins_gate");
    assert_eq!(
        schema(
            "postgres://localhost/work?quest=news&sslmode=require",
            "gate"
        ),
        "reins_news"
    );
    assert_ne!(
        schema("postgres://localhost/work", "뉴스"),
        schema("postgres://localhost/work", "기사")
    );
}

#[test]
fn a_worker_that_was_cut_off_carries_on_but_overwrites_nothing() {
    let Some(place) = Place::postgres() else {
        return;
    };
    let (mut log, mut other) = (place.with_items(2), place.log());
    let commits: Vec<_> = log
        .take(2, Lease::Run)
        .unwrap()
        .iter()
        .map(|item| Commit::new(item, pass()).unwrap())
        .collect();
    let session = log.numbers("SELECT pg_backend_pid()::BIGINT", &[]).unwrap()[0];
    other
        .execute(
            "SELECT 1::BIGINT WHERE pg_terminate_backend(?1::INT, 5000)",
            &[session.into()],
        )
        .unwrap();
    assert_eq!(keys(other.take(1, Lease::Run)), ["k0"]);
    record(&mut other, "k0", fail());
    assert_eq!(
        log.commit(&[&commits[0], &commits[1]]).unwrap().outcomes,
        [Outrun, Saved]
    );
    assert!(other.store.is_held(log.holder).unwrap());
}

#[test]
fn a_newer_format_is_refused() {
    let Some(place) = Place::postgres() else {
        return;
    };
    let mut log = place.log();
    log.execute("UPDATE reins_format SET format = 99", &[])
        .unwrap();
    assert!(
        Log::create(&place.location)
            .err()
            .unwrap()
            .cause
            .contains("format 99")
    );
    log.execute("UPDATE reins_format SET format = 1", &[])
        .unwrap();
}
