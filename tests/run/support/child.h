/* For programs that must be stopped: runs a function in a child process. */
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

/* The child's exit status, or 128 plus the number of the signal that ended it. */
static int status_of(void (*volatile function)(void)) {
    int status;
    if (fork() == 0) {
        setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
        close(STDERR_FILENO);
        function();
        _exit(0);
    }
    wait(&status);
    return WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
}
