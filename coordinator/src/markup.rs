//! Fills in templates. Every value is escaped for HTML unless the template says `unescaped`.

use serde_json::Value;
use tinytemplate::TinyTemplate;

/// The ways in which a template may write a number: a name, a factor, and the digits after the point.
const NUMBERS: [(&str, f64, usize); 4] =
    [("percent", 100.0, 1), ("whole_percent", 100.0, 0), ("tenths", 1.0, 1), ("decimal", 1.0, 2)];

/// `template` may also write a difference of fractions as `points`, with its sign.
pub fn fill(template: &str, values: &Value) -> String {
    let mut templates = TinyTemplate::new();
    for (name, scale, digits) in NUMBERS {
        templates.add_formatter(name, move |value, text| {
            text.extend(value.as_f64().map(|number| format!("{:.digits$}", scale * number)));
            Ok(())
        });
    }
    templates.add_formatter("points", |value, text| {
        text.extend(value.as_f64().map(|number| format!("{:+.1}", 100.0 * number)));
        Ok(())
    });
    templates.add_template("", template).expect("the template is well formed");
    templates.render("", values).expect("the template names only what it is given")
}
