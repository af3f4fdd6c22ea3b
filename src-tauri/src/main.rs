//! Hadal's window. It holds no keys and no logic: every command goes to `hadal serve --stdio`.

#![cfg_attr(not(debug_assertions), windows_subsystem = "windows")]

mod engine;
mod frame;
mod menu;

use tauri::ipc::{InvokeBody, Request, Response};
use tauri::{App, Emitter, State, WebviewUrl, WebviewWindowBuilder};

use engine::Engine;

/// Passes one call to the engine. Neither the call nor its reply is read here.
#[tauri::command]
async fn relay(engine: State<'_, Engine>, request: Request<'_>) -> Result<Response, String> {
    let InvokeBody::Raw(call) = request.body() else {
        return Err("A call to the engine must be raw bytes.".into());
    };
    engine.call(call).await.map(Response::new).map_err(|error| error.to_string())
}

fn open_window(app: &App) -> tauri::Result<()> {
    WebviewWindowBuilder::new(app, "main", WebviewUrl::default())
        .title("Hadal")
        .inner_size(1360.0, 860.0)
        .min_inner_size(960.0, 600.0)
        // Without this, WebKitGTK refuses to copy cells. It has no setting in tauri.conf.json.
        .enable_clipboard_access()
        .build()?;
    Ok(())
}

fn main() -> tauri::Result<()> {
    tauri::Builder::default()
        .plugin(tauri_plugin_dialog::init())
        .manage(Engine::default())
        .setup(|app| Ok(open_window(app)?))
        .menu(menu::build)
        .on_menu_event(|app, event| {
            if event.id() == menu::QUIT {
                app.exit(0);
            } else if let Err(error) = app.emit("menu", event.id().as_ref()) {
                eprintln!("hadal-desktop: the menu did not reach the page: {error}");
            }
        })
        .invoke_handler(tauri::generate_handler![relay])
        .run(tauri::generate_context!())
}
