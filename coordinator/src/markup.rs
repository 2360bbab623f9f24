//! Fills in templates of HTML and SVG. Every value is escaped unless the template says `unescaped`.

use serde_json::Value;
use tinytemplate::TinyTemplate;

/// `template` may also write a fraction as a `percent`, and any number as a `decimal`.
pub fn fill(template: &str, values: &Value) -> String {
    let mut templates = TinyTemplate::new();
    for (name, scale, digits) in [("percent", 100.0, 1), ("decimal", 1.0, 2)] {
        templates.add_formatter(name, move |value, text| {
            text.extend(value.as_f64().map(|number| format!("{:.digits$}", scale * number)));
            Ok(())
        });
    }
    templates.add_template("", template).expect("the template is well formed");
    templates.render("", values).expect("the template names only what it is given")
}
