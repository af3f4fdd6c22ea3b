//! The native menus. An item's id names an action in `src-ui/workbench/actions.ts`.

use tauri::menu::{Menu, MenuItem, SubmenuBuilder};
use tauri::{AppHandle, Wry};

pub const QUIT: &str = "quit";

pub fn build(app: &AppHandle) -> tauri::Result<Menu<Wry>> {
    let item = |id: &str, text: &str, keys: Option<&str>| MenuItem::with_id(app, id, text, true, keys);

    let file = SubmenuBuilder::new(app, "File")
        .item(&item("newQuery", "New Query", Some("CmdOrCtrl+T"))?)
        .item(&item("closeTab", "Close Tab", Some("CmdOrCtrl+W"))?)
        .separator()
        .item(&item("importFiles", "Import Files…", Some("CmdOrCtrl+O"))?)
        .item(&item("addSite", "Add a Site…", None)?)
        .item(&item("openShare", "Open a Share File…", None)?)
        .separator()
        .item(&item("backUp", "Back Up…", None)?)
        .item(&item("settings", "Settings", None)?)
        .separator()
        .item(&item("lock", "Lock Workspace", Some("CmdOrCtrl+Shift+L"))?)
        .item(&item(QUIT, "Quit Hadal", Some("CmdOrCtrl+Q"))?)
        .build()?;
    let edit = SubmenuBuilder::new(app, "Edit");
    // Elsewhere Tauri has no such items, and the web view has the keys.
    let edit = if cfg!(target_os = "macos") { edit.undo().redo().separator() } else { edit };
    let edit = edit.cut().copy().paste().select_all().build()?;
    let view = SubmenuBuilder::new(app, "View")
        .item(&item("search", "Search…", None)?)
        .item(&item("history", "History", None)?)
        .item(&item("log", "Log", None)?)
        .separator()
        .item(&item("switchTheme", "Switch Between Light and Dark", None)?)
        .build()?;
    Menu::with_items(app, &[&file, &edit, &view])
}
