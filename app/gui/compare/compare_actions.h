// The ways into a comparison: the Compare menu, its dialog, and the offer after a reload.
#pragma once

namespace reckon {

class MainWindow;
class ProfilePage;

// Also puts "Compare…" into the File menu and onto the start page.
void addCompareMenu(MainWindow& window);

// Once the page has been read again, a banner offers to compare it with what it held before.
void offerPreviousContents(MainWindow& window, ProfilePage& page);

} // namespace reckon
