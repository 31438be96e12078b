//! `/openapi.json`, built from the same types that the routes return.

use planpin_proto::VERSION;
use serde_json::{Map, Value, json};
use utoipa::{IntoParams, ToSchema};

use crate::api::Health;
use crate::app::reports::{
    BriefReport, LogReport, Query, RecallReport, Report, SessionsReport, StatusReport,
    SummaryReport,
};

const DECLINED: &str = "The daemon cannot answer exactly; a planpin command or the shim can.";

#[derive(Default)]
struct Document {
    paths: Map<String, Value>,
    schemas: Map<String, Value>,
}

pub fn document() -> Value {
    let mut document = Document::default();
    document.report::<BriefReport>();
    document.report::<StatusReport>();
    document.report::<SessionsReport>();
    document.report::<SummaryReport>();
    document.report::<LogReport>();
    document.report::<RecallReport>();
    let health = json!({
        "summary": "The daemon's own state.",
        "responses": { "200": document.ok::<Health>() },
    });
    document.add("get", "health", health);
    let stop = json!({
        "summary": "Stops the daemon.",
        "responses": { "204": { "description": "It is stopping." } },
    });
    document.add("post", "stop", stop);
    let hook = json!({
        "summary": "Answers a Claude Code hook.",
        "requestBody": { "required": true, "content": { "application/json": { "schema": { "type": "object" } } } },
        "responses": {
            "200": { "description": "What the hook prints, which is empty if there is nothing to say. With the header `planpin-block: 1` it is the message of a block." },
            "409": { "description": DECLINED },
            "413": { "description": "The payload is over the limit." },
        },
    });
    document.add("post", "hook", hook);
    json!({
        "openapi": "3.1.0",
        "info": { "title": "planpin", "version": VERSION, "description": "Only the localhost HTTP transport needs the token." },
        "paths": document.paths,
        "security": [{}, { "token": [] }],
        "components": {
            "schemas": document.schemas,
            "securitySchemes": { "token": { "type": "http", "scheme": "bearer" } },
        },
    })
}

impl Document {
    fn report<R: Report>(&mut self) {
        let operation = json!({
            "summary": R::ABOUT,
            "parameters": Query::into_params(|| None),
            "responses": {
                "200": self.ok::<R>(),
                "400": { "description": "The query is at fault; the body says how." },
                "409": { "description": DECLINED },
            },
        });
        self.add("get", R::NAME, operation);
    }

    fn add(&mut self, method: &str, name: &str, operation: Value) {
        self.paths.insert(format!("/v1/{name}"), json!({ method: operation }));
    }

    fn ok<T: ToSchema>(&mut self) -> Value {
        let mut schemas = vec![(T::name().into_owned(), T::schema())];
        T::schemas(&mut schemas);
        self.schemas.extend(schemas.into_iter().map(|(name, schema)| (name, json!(schema))));
        let schema = json!({ "$ref": format!("#/components/schemas/{}", T::name()) });
        json!({ "description": "The report.", "content": { "application/json": { "schema": schema } } })
    }
}
