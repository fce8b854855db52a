from dhgnn_cli.cli.app import start

if __name__ == "__main__":
    start()
