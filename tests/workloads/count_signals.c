/* Counts the signal whose number it is given, and answers each line of its input with the count so far. It never
 * sleeps, since two signals that wait for it together would count as one. With a second argument it leaves its group.
 */
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static volatile sig_atomic_t count;

static void note(int number) {
    (void)number;
    ++count;
}

int main(int argc, char** argv) {
    if (argc > 2)
        setpgid(0, 0);
    signal(atoi(argv[1]), note);
    struct pollfd input = {STDIN_FILENO, POLLIN, 0};
    for (char letter = 0;;) {
        if (poll(&input, 1, 0) <= 0)
            continue;
        if (read(STDIN_FILENO, &letter, 1) != 1)
            return 0;
        printf("%d\n", (int)count);
        fflush(stdout);
    }
}
