//! Reading and making Java values.

use driftflake::{Builder, Value};
use jni::objects::{JObject, JObjectArray, JString};
use jni::{Env, JValue, jni_sig, jni_str};

use crate::boundary::Result;

pub(crate) type Strings<'local> = JObjectArray<'local, JString<'local>>;

/// Room for the local references that one element needs. Each gets a frame, so none pile up.
const FRAME_SIZE: usize = 8;

pub(crate) fn strings(env: &mut Env<'_>, array: &Strings<'_>) -> Result<Vec<String>> {
    (0..array.len(env)?)
        .map(|index| {
            env.with_local_frame(FRAME_SIZE, |env| {
                Ok(array.get_element(env, index)?.try_to_string(env)?)
            })
        })
        .collect()
}

/// Reads names and values that alternate.
pub(crate) fn options(env: &mut Env<'_>, pairs: &Strings<'_>) -> Result<Builder> {
    Ok(strings(env, pairs)?.as_chunks().0.iter().map(|[name, value]| (name, value)).collect())
}

/// Makes a `LinkedHashMap`, which keeps the order.
pub(crate) fn map<'local, 'name>(
    env: &mut Env<'local>,
    entries: impl IntoIterator<Item = (&'name str, Value)>,
) -> Result<JObject<'local>> {
    let map = env.new_object(jni_str!("java/util/LinkedHashMap"), jni_sig!("()V"), &[])?;
    for (name, value) in entries {
        env.with_local_frame(FRAME_SIZE, |env| -> Result<()> {
            let (name, value) = (env.new_string(name)?, object(env, value)?);
            let signature = jni_sig!("(Ljava/lang/Object;Ljava/lang/Object;)Ljava/lang/Object;");
            env.call_method(&map, jni_str!("put"), signature, &[(&name).into(), (&value).into()])?;
            Ok(())
        })?;
    }
    Ok(map)
}

pub(crate) fn object<'local>(env: &mut Env<'local>, value: Value) -> Result<JObject<'local>> {
    let (class, signature, primitive) = match value {
        Value::Absent => return Ok(JObject::null()),
        Value::Text(text) => return Ok(env.new_string(text)?.into()),
        Value::Boolean(flag) => {
            (jni_str!("java/lang/Boolean"), jni_sig!("(Z)Ljava/lang/Boolean;"), JValue::Bool(flag))
        }
        Value::Integer(number) => {
            (jni_str!("java/lang/Long"), jni_sig!("(J)Ljava/lang/Long;"), JValue::Long(number))
        }
    };
    Ok(env.call_static_method(class, jni_str!("valueOf"), signature, &[primitive])?.l()?)
}
