import { render } from "preact";
import { App } from "./components/app";
import { protectUnsavedDrafts } from "./draft";
import { watchSession } from "./session";
import { restoreTheme } from "./theme";
import { watchForTokens } from "./token";

watchForTokens();
watchSession();
protectUnsavedDrafts();
restoreTheme();
render(<App />, document.body);
