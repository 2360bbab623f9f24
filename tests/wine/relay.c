/* A Windows program that stands in for an engine. It passes its input to the port RELAY_PORT of
 * this machine, where the engine runs under Linux, and prints what comes back. */
#include <stdlib.h>
#include <winsock2.h>

static SOCKET engine;

static DWORD WINAPI pass_commands(void *unused) {
    char bytes[4096];
    DWORD count;
    (void)unused;
    while (ReadFile(GetStdHandle(STD_INPUT_HANDLE), bytes, sizeof bytes, &count, NULL) && count) {
        send(engine, bytes, (int)count, 0);
    }
    shutdown(engine, SD_SEND);
    return 0;
}

int main(void) {
    const char *port = getenv("RELAY_PORT");
    const BOOL yes = TRUE;
    struct sockaddr_in address = {.sin_family = AF_INET};
    WSADATA library;
    char bytes[4096];
    int count;
    DWORD written;

    if (!port || WSAStartup(MAKEWORD(2, 2), &library)) return 1;
    address.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
    address.sin_port = htons((u_short)atoi(port));
    engine = socket(AF_INET, SOCK_STREAM, 0);
    setsockopt(engine, IPPROTO_TCP, TCP_NODELAY, (const char *)&yes, sizeof yes);
    if (connect(engine, (struct sockaddr *)&address, sizeof address)) return 1;

    CreateThread(NULL, 0, pass_commands, NULL, 0, NULL);
    while ((count = recv(engine, bytes, sizeof bytes, 0)) > 0) {
        WriteFile(GetStdHandle(STD_OUTPUT_HANDLE), bytes, (DWORD)count, &written, NULL);
    }
    return 0;
}
