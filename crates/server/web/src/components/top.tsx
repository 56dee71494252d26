import { isMac } from "../format";
import { isShared } from "../greeting";
import { session, signOut } from "../session";
import { switchTheme } from "../theme";
import { lockedOut } from "../token";
import { Icon } from "./icon";

export function Top({ onHome, onFind }: { onHome?: () => void; onFind?: () => void }) {
  const [user, isLockedOut] = [session.value, lockedOut.value];
  const brand = (
    <>
      <img src="/icon.svg" alt="" width="22" height="22" />
      Notewright
    </>
  );
  return (
    <header class="top">
      {onHome ? (
        <button class="brand" title="All patients and recent notes" onClick={onHome}>
          {brand}
        </button>
      ) : (
        <span class="brand">{brand}</span>
      )}
      {onFind && (
        <button class="find" onClick={onFind}>
          <Icon name="search" /> Find a patient <kbd>{isMac ? "⌘K" : "Ctrl K"}</kbd>
        </button>
      )}
      {isShared && user && !isLockedOut && (
        <>
          <span class="user muted">{user.name}</span>
          <button class="quiet" onClick={() => signOut(true)}>
            Sign out
          </button>
        </>
      )}
      <button class="quiet" title="Switch between light and dark" onClick={switchTheme}>
        <Icon name="theme" />
      </button>
    </header>
  );
}
