/* Runs FIRMWARE on an ATmega328P under simavr, with its UART on a pseudo-terminal that LINK names.
 * The first bytes that come are lost, as they are while a real board boots.
 *
 *     uno FIRMWARE LINK
 */
#include <poll.h>
#include <pty.h>
#include <simavr/avr_uart.h>
#include <simavr/sim_avr.h>
#include <simavr/sim_elf.h>
#include <unistd.h>

static int terminal, is_full;

static void on_output(avr_irq_t *irq, uint32_t value, void *data) {
    char byte = value;
    if (write(terminal, &byte, 1) != 1) _exit(1);
}

static void on_flow(avr_irq_t *irq, uint32_t value, void *is_off) { is_full = is_off && value; }

/* Waits for input, but not so long that the chip's timers stand still. */
static void doze(avr_t *avr, avr_cycle_count_t cycles) {
    if (!avr->cycle_timers.timer) poll(&(struct pollfd){terminal, POLLIN}, 1, 10);
}

int main(int count, char **arguments) {
    static elf_firmware_t firmware;
    struct termios raw = {0};
    int port;
    char bytes[16];
    avr_t *avr = avr_make_mcu_by_name("atmega328p");
    cfmakeraw(&raw);
    if (count != 3 || elf_read_firmware(arguments[1], &firmware)) return 2;
    if (openpty(&terminal, &port, 0, &raw, 0) || symlink(ttyname(port), arguments[2])) return 2;
    firmware.frequency = 16000000;
    avr_init(avr);
    avr_load_firmware(avr, &firmware);
    avr->sleep = doze;
    avr_ioctl(avr, AVR_IOCTL_UART_SET_FLAGS('0'), &(uint32_t){0});
    avr_irq_t *uart = avr_io_getirq(avr, AVR_IOCTL_UART_GETIRQ('0'), 0);
    avr_irq_register_notify(uart + UART_IRQ_OUTPUT, on_output, 0);
    avr_irq_register_notify(uart + UART_IRQ_OUT_XON, on_flow, 0);
    avr_irq_register_notify(uart + UART_IRQ_OUT_XOFF, on_flow, uart);

    if (read(terminal, bytes, sizeof bytes) < 0) return 1;
    for (unsigned step = 0;; step++) {
        int state = avr_run(avr);
        if (state == cpu_Done || state == cpu_Crashed) return 1;
        if (is_full || (state != cpu_Sleeping && step % 4096)) continue;
        if (poll(&(struct pollfd){terminal, POLLIN}, 1, 0) > 0 && read(terminal, bytes, 1) == 1)
            avr_raise_irq(uart + UART_IRQ_INPUT, bytes[0]);
    }
}
