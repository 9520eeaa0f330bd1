//! The methods behind `Layout` and `Decoded`.

use driftflake::{Error, ErrorKind, Layout, Value, decode};
use jni::objects::{JClass, JLongArray, JObject};
use jni::sys::jlong;
use jni::{EnvUnowned, jni_mangle};

use crate::boundary::{guard, guard_with_env};
use crate::convert::{self, Strings};
use crate::handle::Handle;

#[jni_mangle("io.github.driftflake.Native")]
pub fn new_layout<'local>(
    env: EnvUnowned<'local>,
    _: JClass<'local>,
    pairs: Strings<'local>,
) -> Handle<Layout> {
    guard_with_env(env, |env| Ok(Handle::new(convert::options(env, &pairs)?.build_layout()?)))
}

#[jni_mangle("io.github.driftflake.Native")]
pub fn layout_facts<'local>(
    env: EnvUnowned<'local>,
    _: JClass<'local>,
    layout: Handle<Layout>,
) -> JObject<'local> {
    guard_with_env(env, |env| {
        let layout = layout.get();
        let facts = [
            ("fields", Value::Text(layout.to_string())),
            ("epoch_ms", Value::Integer(layout.epoch_ms())),
            ("tick_us", Value::Integer(layout.tick().as_micros() as i64)),
            ("end_ms", Value::Integer(layout.end_ms())),
        ];
        convert::map(env, facts)
    })
}

#[jni_mangle("io.github.driftflake.Native")]
pub fn timestamp_ms(
    env: EnvUnowned<'_>,
    _: JClass<'_>,
    layout: Handle<Layout>,
    id: jlong,
) -> jlong {
    guard(env, || Ok(decode(id, layout.get())?.timestamp_ms()))
}

#[jni_mangle("io.github.driftflake.Native")]
pub fn worker(env: EnvUnowned<'_>, _: JClass<'_>, layout: Handle<Layout>, id: jlong) -> jlong {
    guard(env, || Ok(decode(id, layout.get())?.worker() as jlong))
}

#[jni_mangle("io.github.driftflake.Native")]
pub fn sequence(env: EnvUnowned<'_>, _: JClass<'_>, layout: Handle<Layout>, id: jlong) -> jlong {
    guard(env, || Ok(decode(id, layout.get())?.sequence() as jlong))
}

#[jni_mangle("io.github.driftflake.Native")]
pub fn fields<'local>(
    env: EnvUnowned<'local>,
    _: JClass<'local>,
    layout: Handle<Layout>,
    id: jlong,
) -> JObject<'local> {
    guard_with_env(env, |env| {
        let fields = decode(id, layout.get())?.fields();
        convert::map(env, fields.map(|(name, value)| (name, Value::Integer(value as i64))))
    })
}

#[jni_mangle("io.github.driftflake.Native")]
pub fn id_range<'local>(
    env: EnvUnowned<'local>,
    _: JClass<'local>,
    layout: Handle<Layout>,
    from_ms: jlong,
    to_ms: jlong,
    above: Strings<'local>,
) -> JLongArray<'local> {
    guard_with_env(env, |env| {
        let above = convert::strings(env, &above)?;
        let above: Vec<_> =
            above.as_chunks().0.iter().map(field_value).collect::<Result<_, _>>()?;
        let range = layout.get().id_range(from_ms..=to_ms, &above).map_err(Error::from)?;
        let ends = JLongArray::new(env, 2)?;
        ends.set_region(env, 0, &[*range.start(), *range.end()])?;
        Ok(ends)
    })
}

fn field_value([name, value]: &[String; 2]) -> driftflake::Result<(&str, u64)> {
    let message = || format!("{name} must be a whole number, 0 or more, not {value}");
    Ok((name, value.parse().map_err(|_| Error::new(ErrorKind::InvalidArgument, message()))?))
}

#[jni_mangle("io.github.driftflake.Native")]
pub fn free_layout(env: EnvUnowned<'_>, _: JClass<'_>, layout: Handle<Layout>) {
    guard(env, || {
        layout.free();
        Ok(())
    });
}
